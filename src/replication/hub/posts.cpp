#include "replication/hub/posts.hpp"

namespace joinery::replication::hub {

std::string post_bytes(const Post& post) { return wire::bytes_of(post); }

Post read_post(std::string_view bytes) {
  keyspace::ByteReader in(bytes);
  auto post = wire::take_whole<Post>(in);
  if (!is_member_name(post.sender.name)) keyspace::ByteReader::refuse("a member's name is invalid");
  if (const auto* status = std::get_if<Status>(&post.body)) validate(status->state.roster);
  return post;
}

}  // namespace joinery::replication::hub
