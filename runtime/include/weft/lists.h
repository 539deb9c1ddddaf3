/* What WEFT_DIMS and WEFT_INDEX are made of in C++. Nothing here is for direct use. */
#ifndef WEFT_LISTS_H
#define WEFT_LISTS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C++" {
#include <array>
#include <cstring>
#include <deque>
#include <memory>

/* A list in C++ is a temporary, which would end with its statement and leave `weft_dims axes = WEFT_DIMS(1);` dangling.
 * So each place in the source, which has a `Place` type of its own, keeps the lists that it made last on each thread.
 * The pointer that is returned keeps a list for the rest of its statement, however many others are made meanwhile. */
template <typename Place, typename Item, std::size_t Count>
std::shared_ptr<const std::array<Item, Count>> weft_keep_list(Place, const std::array<Item, Count> &items) {
    using List = const std::array<Item, Count>;
    static thread_local bool thread_has_ended = false;
    struct Recent : std::deque<std::shared_ptr<List>> {
        ~Recent() { thread_has_ended = true; }
    };
    if (thread_has_ended)
        return std::make_shared<List>(items);
    static thread_local Recent recent;
    if (recent.empty() || std::memcmp(recent.back().get(), &items, Count * sizeof(Item)) != 0)
        recent.push_back(std::make_shared<List>(items));
    if (recent.size() > 1024)
        recent.pop_front();
    return recent.back();
}

template <typename Item, typename... Values> std::array<Item, sizeof...(Values)> weft_list_of(Values... values) {
    return {{static_cast<Item>(values)...}};
}

template <typename Span, typename Item, std::size_t Count> Span weft_span_of(const std::array<Item, Count> &items) {
    return Span{static_cast<int>(Count), items.data()};
}
}

#define WEFT_LIST(Span, Item, ...) weft_span_of<Span>(*weft_keep_list([] {}, weft_list_of<Item>(__VA_ARGS__)))
#define WEFT_LITERAL(type, ...) (type{__VA_ARGS__})
#else
#define WEFT_LIST(Span, Item, ...) \
    ((Span){(int)(sizeof((Item[]){__VA_ARGS__}) / sizeof(Item)), (const Item[]){__VA_ARGS__}})
#define WEFT_LITERAL(type, ...) ((type){__VA_ARGS__})
#endif

#endif
