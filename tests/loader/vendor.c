/* A vendor's library that a stub plugin links, and that is not installed where the plugin runs. */
__attribute__((visibility("default"))) int stub_vendor_function(void);

int stub_vendor_function(void) { return 0; }
