// Any bytes must either be refused, or give a state that encodes and merges as a real one does.

#include <joinery/encoding.hpp>
#include <joinery/epoch_counter.hpp>

#include <cstdlib>
#include <string>

namespace {

using namespace joinery;

template <class State>
bool merge_into(State& target, const State& source) {
  if constexpr (Stamped<State>) {
    LamportClock clock("fuzzer");
    return target.merge(source, clock);
  } else {
    return target.merge(source);
  }
}

template <class State>
void try_as(std::string_view bytes) {
  static State previous;
  State state;
  try {
    state = decode<State>(bytes);
  } catch (const DecodeError&) {
    return;
  }
  State fresh;
  merge_into(fresh, state);
  if (fresh != state || merge_into(fresh, state)) std::abort();
  merge_into(previous, state);
  if (decode<State>(encode(state)) != state || decode<State>(encode(previous)) != previous)
    std::abort();
  previous = state;
}

template <class... States>
void try_as_each(std::string_view bytes) {
  (try_as<States>(bytes), ...);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try_as<GCounter>(bytes);

  // No mutation gets past the checksum, so seal what lies where an envelope has its state.
  std::string sealed;
  try {
    detail::Reader envelope(bytes);
    envelope.number(1);
    sealed = detail::seal(envelope.bytes(2));
  } catch (const DecodeError&) {
    return 0;
  }
  using Text = std::string;
  try_as_each<GCounter, PnCounter, BoundedCounter, EpochCounter, LwwRegister<Text>,
              LwwMap<Text, int>, GSet<int>, TwoPhaseSet<Text>, OrSet<int>, MvRegister<Text>,
              EnableWinsFlag, DisableWinsFlag, OrMap<int, OrMap<Text, MvRegister<Text>>>, Summary>(
      sealed);
  return 0;
}
