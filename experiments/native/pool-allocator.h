// SPDX-License-Identifier: GPL-2.0-only

// Replaces operator new and delete for the program that includes it, in one of its files.
//
// ns-3 allocates some twenty small objects for each TCP segment. Here they come from a free list
// per size, with no header and no lock. Memory is reused but never returned to the system.

#ifndef PHOTONIC_POOL_ALLOCATOR_H
#define PHOTONIC_POOL_ALLOCATOR_H

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <sys/mman.h>

namespace pool
{

constexpr size_t STEP = 16;
constexpr size_t LARGEST = 2048;
constexpr size_t SLAB_BYTES = size_t{1} << 15;
constexpr size_t ARENA_BYTES = size_t{1} << 36;

/// An object that is not in use.
struct Free
{
    Free* next;
};

inline thread_local std::array<Free*, LARGEST / STEP + 1> g_free{};
/// Where the arena starts. Until it exists, no address of the program lies that high.
inline uintptr_t g_arena = UINTPTR_MAX - ARENA_BYTES;
/// The size of each slab's objects, in steps.
inline std::array<uint8_t, ARENA_BYTES / SLAB_BYTES> g_steps;

/// @return address space, which takes memory only as it is used; null if the system refuses
inline char*
ReserveArena()
{
    void* const arena = mmap(nullptr,
                             ARENA_BYTES,
                             PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                             -1,
                             0);
    if (arena == MAP_FAILED)
    {
        return nullptr;
    }
    // A large network's sockets and packets far exceed what the TLB covers in small pages.
    madvise(arena, ARENA_BYTES, MADV_HUGEPAGE);
    g_arena = reinterpret_cast<uintptr_t>(arena);
    return static_cast<char*>(arena);
}

/// @return an object that no free list has: the first of a new slab, or else one from malloc
[[gnu::noinline]] inline void*
AllocateSlowly(size_t bytes)
{
    static char* const arena = ReserveArena();
    static std::atomic<size_t> slabsUsed{0};
    const size_t slab = arena && bytes <= LARGEST ? slabsUsed++ : g_steps.size();
    if (slab >= g_steps.size())
    {
        void* const object = std::malloc(bytes);
        return object ? object : throw std::bad_alloc();
    }
    const size_t steps = (bytes + STEP - 1) / STEP;
    g_steps[slab] = static_cast<uint8_t>(steps);
    char* const first = arena + slab * SLAB_BYTES;
    for (size_t i = SLAB_BYTES / (steps * STEP) - 1; i > 0; --i)
    {
        g_free[steps] = new (first + i * steps * STEP) Free{g_free[steps]};
    }
    return first;
}

inline void*
Allocate(size_t bytes)
{
    bytes += bytes == 0;
    if (bytes <= LARGEST)
    {
        Free*& list = g_free[(bytes + STEP - 1) / STEP];
        if (Free* const object = list)
        {
            list = object->next;
            __builtin_prefetch(list, 1);
            return object;
        }
    }
    return AllocateSlowly(bytes);
}

inline void
Release(void* object)
{
    const uintptr_t offset = reinterpret_cast<uintptr_t>(object) - g_arena;
    if (offset >= ARENA_BYTES)
    {
        std::free(object);
        return;
    }
    Free*& list = g_free[g_steps[offset / SLAB_BYTES]];
    list = new (object) Free{list};
}

} // namespace pool

// The sanitizers have to see each object. The array and nothrow forms call these.
#ifndef __SANITIZE_ADDRESS__
// NOLINTBEGIN(misc-definitions-in-headers): replacements must not be inline

void*
operator new(size_t bytes)
{
    return pool::Allocate(bytes);
}

void
operator delete(void* object) noexcept
{
    pool::Release(object);
}

void
operator delete(void* object, size_t) noexcept
{
    pool::Release(object);
}

// NOLINTEND(misc-definitions-in-headers)
#endif

#endif // PHOTONIC_POOL_ALLOCATOR_H
