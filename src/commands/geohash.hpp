#pragma once

// Places on the Earth as Redis keeps them: a score whose 52 bits halve the longitude and the
// latitude by turns. The constants are Redis's, so that scores and distances are the same.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace joinery::commands::geo {

/// In degrees.
struct Point {
  double longitude = 0;
  double latitude = 0;

  [[nodiscard]] bool is_valid() const;
};

double score_of(Point point);
/// The middle of the small area that has this score.
Point point_of(double score);
/// The usual geohash, of 11 characters.
std::string hash_text(Point point);

/// In metres.
double distance(Point from, Point to);

/// A circle, or a box whose sides run north and east. Lengths are in metres.
struct Shape {
  Point centre;
  std::optional<double> radius;
  double width = 0;
  double height = 0;

  /// From the centre. Nothing if the point is outside.
  [[nodiscard]] std::optional<double> distance_to(Point point) const;

  /// A few ranges of scores, each without its end, which have every point that is inside.
  [[nodiscard]] std::vector<std::pair<double, double>> score_ranges() const;
};

}  // namespace joinery::commands::geo
