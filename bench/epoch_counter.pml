/* The epoch counter for SPIN: every history of up to 10 events on three replicas, convergence only.
   Each event is one indivisible step, and what a replica has seen is a version vector, so that SPIN
   stores no more states than it must. */

#define DEPTH 10

typedef Replica { byte epoch; byte slot[3]; byte seen[3] }
Replica r[3];
byte events;

#define MAX(x, y) (x > y -> x : y)
#define VALUE(i) (r[i].slot[0] + r[i].slot[1] + r[i].slot[2])
#define SAW_THE_SAME(i, j) \
  (r[i].seen[0] == r[j].seen[0] && r[i].seen[1] == r[j].seen[1] && r[i].seen[2] == r[j].seen[2])
#define AGREE(i, j) (!SAW_THE_SAME(i, j) || VALUE(i) == VALUE(j))

inline done() { events++; assert(AGREE(0, 1) && AGREE(0, 2) && AGREE(1, 2)) }
inline drop(i) { r[i].slot[0] = 0; r[i].slot[1] = 0; r[i].slot[2] = 0 }

inline inc(i) { d_step { events < DEPTH; r[i].slot[i]++; r[i].seen[i]++; done() } }
inline reset(i) { d_step { events < DEPTH; r[i].epoch++; drop(i); r[i].seen[i]++; done() } }

inline take(s, d, k) {
  r[d].seen[k] = MAX(r[d].seen[k], r[s].seen[k]);
  r[d].slot[k] = (r[s].epoch == r[d].epoch -> MAX(r[d].slot[k], r[s].slot[k]) : r[d].slot[k])
}

inline sync(s, d) {
  d_step {
    events < DEPTH;
    if
    :: r[s].epoch > r[d].epoch -> r[d].epoch = r[s].epoch; drop(d)
    :: else
    fi;
    take(s, d, 0); take(s, d, 1); take(s, d, 2);
    done()
  }
}

active proctype history() {
end:
  do
  :: inc(0) :: inc(1) :: inc(2)
  :: reset(0) :: reset(1) :: reset(2)
  :: sync(0, 1) :: sync(0, 2) :: sync(1, 0) :: sync(1, 2) :: sync(2, 0) :: sync(2, 1)
  od
}
