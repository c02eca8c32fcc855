#include <gmock/gmock.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // Property tests are seeded. Set RC_PARAMS to try other seeds, or more cases.
  setenv("RC_PARAMS", "seed=74891 max_success=150", /*replace=*/0);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
