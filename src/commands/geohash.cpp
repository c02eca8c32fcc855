#include "commands/geohash.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>

namespace joinery::commands::geo {
namespace {

constexpr unsigned kBitsPerAxis = 26;
constexpr std::int64_t kSteps = std::int64_t{1} << kBitsPerAxis;
constexpr double kMaxLongitude = 180;
constexpr double kMaxLatitude = 85.05112878;  // Where the Mercator map is square.
constexpr double kEarthRadius = 6372797.560856;
constexpr double kRadiansPerDegree = std::numbers::pi / 180;
constexpr std::int64_t kMostAreasAcross = 4;

// An axis runs from -limit to limit.
std::int64_t step_on_axis(double degrees, double limit) {
  return static_cast<std::int64_t>(std::floor((degrees + limit) / (2 * limit) * kSteps));
}

double middle_of_step(std::uint64_t step, double limit) {
  const auto edge = [&](std::uint64_t at) {
    return -limit + (static_cast<double>(at) / kSteps * (2 * limit));
  };
  return std::clamp((edge(step) + edge(step + 1)) / 2, -limit, limit);
}

std::uint64_t interleaved(std::int64_t east, std::int64_t north) {
  std::uint64_t bits = 0;
  for (unsigned at = 0; at <= kBitsPerAxis; ++at)
    bits |= static_cast<std::uint64_t>((((east >> at) & 1) * 2) + ((north >> at) & 1)) << (2 * at);
  return bits;
}

std::uint64_t even_bits(std::uint64_t bits) {
  std::uint64_t even = 0;
  for (unsigned at = 0; at < 32; ++at) even |= ((bits >> (2 * at)) & 1U) << at;
  return even;
}

std::uint64_t hash_bits(Point point, double max_latitude) {
  return interleaved(step_on_axis(point.longitude, kMaxLongitude),
                     step_on_axis(point.latitude, max_latitude));
}

// How many degrees east of its centre a shape reaches at most.
double eastward_reach(const Shape& shape, double furthest_latitude) {
  if (furthest_latitude >= 90) return kMaxLongitude;
  const double angle = shape.radius.value_or(shape.width / 2) / kEarthRadius;
  const double sine = std::sin(angle / 2) / std::cos(furthest_latitude * kRadiansPerDegree);
  return angle >= std::numbers::pi || sine >= 1 ? kMaxLongitude
                                                : 2 * std::asin(sine) / kRadiansPerDegree;
}

}  // namespace

bool Point::is_valid() const {
  return std::abs(longitude) <= kMaxLongitude && std::abs(latitude) <= kMaxLatitude;
}

double score_of(Point point) { return static_cast<double>(hash_bits(point, kMaxLatitude)); }

Point point_of(double score) {
  const std::uint64_t bits =
      std::abs(score) < 0x1p63 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(score)) : 0;
  return {middle_of_step(even_bits(bits >> 1U), kMaxLongitude),
          middle_of_step(even_bits(bits), kMaxLatitude)};
}

std::string hash_text(Point point) {
  constexpr std::string_view kDigits = "0123456789bcdefghjkmnpqrstuvwxyz";
  const std::uint64_t bits = hash_bits(point, 90);
  std::string text;
  for (unsigned left = 2 * kBitsPerAxis; left >= 5; left -= 5)
    text += kDigits[(bits >> (left - 5)) % 32];
  return text + '0';
}

// The haversine formula.
double distance(Point from, Point to) {
  const double from_latitude = from.latitude * kRadiansPerDegree;
  const double to_latitude = to.latitude * kRadiansPerDegree;
  const double north = std::sin((to_latitude - from_latitude) / 2);
  const double east =
      std::sin(((to.longitude * kRadiansPerDegree) - (from.longitude * kRadiansPerDegree)) / 2);
  const double haversine =
      (north * north) + (std::cos(from_latitude) * std::cos(to_latitude) * east * east);
  return 2 * kEarthRadius * std::asin(std::sqrt(std::min(haversine, 1.0)));
}

std::optional<double> Shape::distance_to(Point point) const {
  const double metres = distance(centre, point);
  const Point corner{centre.longitude, point.latitude};
  const bool is_inside =
      radius ? metres <= *radius
             : distance(centre, corner) <= height / 2 && distance(point, corner) <= width / 2;
  return is_inside ? std::optional(metres) : std::nullopt;
}

// Each area that is left by halving both axes some number of times is one range of scores.
std::vector<std::pair<double, double>> Shape::score_ranges() const {
  const double north =
      std::min(radius.value_or(height / 2) / kEarthRadius / kRadiansPerDegree, 180.0);
  const double east = eastward_reach(*this, std::abs(centre.latitude) + north);
  const std::int64_t west_step = step_on_axis(centre.longitude - east, kMaxLongitude) - 1;
  const std::int64_t east_step = step_on_axis(centre.longitude + east, kMaxLongitude) + 1;
  const std::int64_t south_step =
      std::max<std::int64_t>(step_on_axis(centre.latitude - north, kMaxLatitude) - 1, 0);
  const std::int64_t north_step =
      std::min(step_on_axis(centre.latitude + north, kMaxLatitude) + 1, kSteps);

  unsigned shift = 0;
  while (std::max(east_step - west_step, north_step - south_step) >> shift >= kMostAreasAcross)
    ++shift;
  std::vector<std::pair<double, double>> ranges;
  const auto add_column = [&](std::int64_t column) {
    for (std::int64_t row = south_step >> shift; row <= north_step >> shift; ++row) {
      const auto first = static_cast<double>(interleaved(column, row << shift));
      ranges.emplace_back(first, first + std::ldexp(1, 2 * static_cast<int>(shift)));
    }
  };
  for (std::int64_t column = west_step >> shift; column <= east_step >> shift; ++column) {
    const std::int64_t step = (column << shift) & (kSteps - 1);
    add_column(step);
    if (step == 0) add_column(kSteps);  // A longitude of just 180 is one step past the last.
  }
  std::ranges::sort(ranges);
  ranges.erase(std::ranges::unique(ranges).begin(), ranges.end());
  return ranges;
}

}  // namespace joinery::commands::geo
