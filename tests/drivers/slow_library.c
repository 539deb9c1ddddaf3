/* A library that is as slow to load as the test in forks.c wants. It stands in for a driver or a vendor's library. */
void while_the_library_loads(void);

__attribute__((constructor)) static void load(void) { while_the_library_loads(); }
