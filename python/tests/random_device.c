// Paddle's samplers take no random seed: each draw seeds a generator from std::random_device.
// Preloaded, this stands in for libstdc++'s source of that device, and counts, so that a run repeats.

unsigned next(void *device) __asm__("_ZNSt13random_device9_M_getvalEv");

unsigned next(void *device) {
  static _Thread_local unsigned count;
  return ++count;
}
