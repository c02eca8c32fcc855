#pragma once

#include <joinery/detail/leaves.hpp>

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

#include <memory>
#include <string_view>
#include <utility>

/// Makes a struct of replicated members a *record*, which can be the value of a `Map`, `List` or
/// `Tree`, a member of another record, or a `Record` of its own. It takes up to 64 members.
///
///     struct Todo {
///       joinery::Text title;
///       joinery::EnableWinsFlag done;
///       JOINERY_RECORD(Todo, title, done);
///     };
///
///     joinery::Map<std::string, Todo> todos;
///     auto delta = todos["milk"].done.enable("phone");
///
/// Each member merges as its type does. Members are stored by name, so they may be added, dropped
/// or reordered later. One that a program does not know is kept, and passed on.
#define JOINERY_RECORD(Type, ...)                                                             \
  template <class JoineryRoot>                                                                \
  struct JoineryHandle {                                                                      \
    ::joinery::detail::DocumentPart<JoineryRoot> joinery_part;                                \
    BOOST_PP_SEQ_FOR_EACH(JOINERY_DETAIL_HANDLE, Type, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) \
  };                                                                                          \
  template <class JoineryType>                                                                \
  static const ::joinery::detail::Schema* joinery_schema(::std::string_view joinery_name) {   \
    BOOST_PP_SEQ_FOR_EACH(JOINERY_DETAIL_SCHEMA, ~, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))    \
    return nullptr;                                                                           \
  }                                                                                           \
  using JoineryRecord = Type

// NOLINTBEGIN(*-macro-parentheses)
#define JOINERY_DETAIL_HANDLE(unused, Type, member)                      \
  ::joinery::detail::Handle<decltype(Type::member), JoineryRoot> member{ \
      joinery_part.under_member(BOOST_PP_STRINGIZE(member))};

#define JOINERY_DETAIL_SCHEMA(unused, none, member) \
  if (joinery_name == BOOST_PP_STRINGIZE(member))   \
    return &::joinery::detail::Nesting<decltype(JoineryType::member)>::schema();
// NOLINTEND(*-macro-parentheses)

namespace joinery {

/// A record that stands alone, such as the whole of an application's data.
///
///     joinery::Record<Todo> todo;
///     auto delta = todo->title.insert("phone", 0, "Buy milk");
///
/// A document type: it has the members of `detail::DocumentRoot`.
template <class Struct>
class Record : public detail::DocumentRoot<Record<Struct>> {
  static_assert(!Mergeable<Struct>, "This type stands alone as it is, with no Record around it.");
  using Base = detail::DocumentRoot<Record>;

 public:
  Record() = default;
  Record(const Record& other) : Base(other) {}
  Record(Record&& other) noexcept : Base(std::move(other)) {}
  Record& operator=(Record other) noexcept {
    Base::operator=(std::move(other));
    return *this;
  }
  ~Record() = default;

  /// A handle for each member, under its name.
  [[nodiscard]] auto& operator*() { return members(writable_, this->part()); }
  [[nodiscard]] const auto& operator*() const { return members(readable_, this->part()); }
  [[nodiscard]] auto* operator->() { return &**this; }
  [[nodiscard]] const auto* operator->() const { return &**this; }

 private:
  template <class Members, class Part>
  static Members& members(const detail::Lazy<Members>& kept, const Part& part) {
    return kept.get([&] { return std::make_unique<Members>(Members{part}); });
  }

  // Kept, since `for (auto item : record->list)` would outlive a temporary.
  detail::Lazy<detail::Handle<Struct, Record>> writable_;
  detail::Lazy<detail::Handle<Struct, const Record>> readable_;
};

namespace detail {

template <RecordStruct Struct>
struct Nesting<Struct> {
  static constexpr Member kMember{.field = 16, .name = "Record"};
  template <class Root>
  using Handle = typename Struct::template JoineryHandle<Root>;
  static const Schema& schema() {
    static constexpr Schema kSchema{.kind = Schema::Kind::record,
                                    .under = Struct::template joinery_schema<Struct>};
    return kSchema;
  }
};

template <class Struct>
struct Nesting<Record<Struct>> : Nesting<Struct> {};

}  // namespace detail
}  // namespace joinery
