#pragma once

// Each document type's reads and updates are written once, over one of two bases: DocumentRoot for
// a value that stands alone, and DocumentPart for a handle to one inside another.

#include <joinery/detail/document.hpp>
#include <joinery/encoding.hpp>

#include <type_traits>
#include <utility>

namespace joinery::detail {

template <class Root>
class DocumentPart;

/// A struct with `JOINERY_RECORD`.
template <class T>
concept RecordStruct = requires { typename T::JoineryRecord; };

/// How a type nests in a document: its `Handle` and its `schema`.
template <class T>
struct Nesting {
  static_assert(!Mergeable<T>,
                "This type cannot nest. These can: Text, List, Tree, Map, a record, LwwRegister, "
                "MvRegister, GCounter, PnCounter, OrSet and the flags.");
  static_assert(
      Mergeable<T>,
      "This type is not replicated. Put a plain value in an LwwRegister, or give a struct "
      "a line JOINERY_RECORD(Name, first, second);");
  template <class Root>
  using Handle = DocumentPart<Root>;
  static const Schema& schema();
};

template <class T, class Root>
using Handle = typename Nesting<T>::template Handle<Root>;

template <class T>
void check_bytes(std::string_view bytes) {
  (void)from_bytes<T>(bytes);
}

template <class T>
const Schema* schema_under(std::string_view /*name*/) {
  return &Nesting<T>::schema();
}

template <class Derived>
class DocumentRoot {
 public:
  using Delta = Derived;

  /// Returns whether anything changed.
  bool merge(const Derived& other) { return document_.merge(other.document_, nullptr); }

  /// As `merge`, and appends what a reader can now see to `changes`.
  bool merge_and_report(const Derived& other, std::vector<Change>& changes) {
    return document_.merge(other.document_, &changes);
  }

  /// What this replica has seen, for a peer to pass to `missing`.
  [[nodiscard]] Summary summary() const { return document_.summary(); }

  /// The smallest delta that brings a peer with that summary up to date; empty if it is already.
  [[nodiscard]] Derived missing(const Summary& peer) const {
    Derived delta;
    delta.document_.patch() = document_.missing(peer);
    return delta;
  }

  /// The local edits of texts and lists from here to the next call are undone together. Nothing is
  /// recorded before the first call. The last 1,000 steps are kept, and are not copied or encoded.
  void begin_undo_step() { document_.begin_undo_step(); }

  [[nodiscard]] bool can_undo() const { return document_.has_step(Direction::undo); }
  [[nodiscard]] bool can_redo() const { return document_.has_step(Direction::redo); }

  /// Reverts the latest step of which anything is left, and returns the delta. Others' edits stay.
  Derived undo(const ReplicaId& self) { return revert(Direction::undo, self); }

  /// Reverts the latest undo, unless there was an edit since, and returns the delta.
  Derived redo(const ReplicaId& self) { return revert(Direction::redo, self); }

  friend bool operator==(const DocumentRoot&, const DocumentRoot&) = default;

 protected:
  [[nodiscard]] View view() const { return document_.view({}); }
  [[nodiscard]] auto part() { return DocumentPart<Derived>(document_, {}); }
  [[nodiscard]] auto part() const { return DocumentPart<const Derived>(document_, {}); }

  template <class Function, class... Arguments>
  Derived update(Function function, const Arguments&... arguments) {
    Derived delta;
    function(LocalUpdate{document_.state(), {}, delta.document_.patch()}, arguments...);
    return delta;
  }

 private:
  friend DocumentPart<Derived>;
  friend Format<Derived>;

  Derived revert(Direction direction, const ReplicaId& self) {
    Derived delta;
    document_.revert(direction, self, delta.document_);
    return delta;
  }

  Document document_;
};

/// Leads to a value inside a `Root`, which is const for a handle that only reads.
template <class Root>
class DocumentPart {
  using Owner = std::conditional_t<std::is_const_v<Root>, const Document, Document>;

 public:
  using Delta = std::remove_const_t<Root>;

  DocumentPart(Owner& document, Path path) : document_(&document), path_(std::move(path)) {}
  DocumentPart(const DocumentPart&) = default;
  DocumentPart(DocumentPart&&) noexcept = default;
  ~DocumentPart() = default;

  /// `map["b"] = map["a"]` would change a handle, and not the map.
  DocumentPart& operator=(const DocumentPart&) = delete;

  [[nodiscard]] DocumentPart under(Step step) const {
    Path path;
    path.reserve(path_.size() + 1);
    path.assign(path_.begin(), path_.end());
    path.push_back(std::move(step));
    return {*document_, std::move(path)};
  }

  [[nodiscard]] DocumentPart under_member(std::string_view literal) const {
    Step step;
    step.name = literal;
    return under(std::move(step));
  }

  /// The handle of the value here.
  template <class T>
  [[nodiscard]] Handle<T, Root> as() && {
    return {std::move(*this)};
  }

  [[nodiscard]] View view() const { return document_->view(path_); }
  [[nodiscard]] const DocumentPart& part() const { return *this; }

  template <class Function, class... Arguments>
  Delta update(Function function, const Arguments&... arguments) const {
    static_assert(!std::is_const_v<Root>, "This handle is from a const value, so it only reads.");
    Delta delta;
    if constexpr (!std::is_const_v<Root>) {
      function(LocalUpdate{document_->state(), path_, delta.document_.patch()}, arguments...);
    }
    return delta;
  }

 private:
  Owner* document_;
  Path path_;
};

/// A `Text`, `List`, `Tree`, `Map` or `Record`.
template <class T>
concept DocumentType = std::derived_from<T, DocumentRoot<T>>;

template <DocumentType Type>
struct Format<Type> {
  static constexpr Member kMember = Nesting<Type>::kMember;
  static void write(const Type& state, Writer& message) { state.document_.write(message); }
  static Type read(Reader& reader) {
    Type state;
    state.document_.read(reader.rest(), Nesting<Type>::schema());
    return state;
  }
  static Fingerprints fingerprints(const Type& state, const Summary& peer) {
    return state.document_.fingerprints(peer);
  }
};

}  // namespace joinery::detail

namespace joinery {

template <detail::RecordStruct Struct>
std::string encode(const Struct& /*record*/) {
  static_assert(!detail::RecordStruct<Struct>,
                "The struct only describes a record. To have one that stands alone, declare a "
                "joinery::Record of it.");
  return {};
}

}  // namespace joinery
