/* Handlers that bring the library's work to rest around a fork, before those of any library that does such work. */
#ifndef WEFT_PLATFORM_FORK_H
#define WEFT_PLATFORM_FORK_H

typedef struct weft_fork_handlers {
    void (*before)(void), (*in_parent)(void), (*in_child)(void);
} weft_fork_handlers;

/* There is one set, which must last. */
void weft_fork_install(const weft_fork_handlers *handlers);

/* A fork runs the latest handlers first, so this puts the set ahead of all that others have installed by now. Each call
 * takes a few bytes for good. */
void weft_fork_go_first(void);

/* A fork by another thread waits between these two, which may nest. They do nothing in a plugin, which installs no set.
 */
void weft_fork_hold_off(void);
void weft_fork_allow(void);

#endif
