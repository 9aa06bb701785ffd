// GLib's mutexes are bare futexes, which ThreadSanitizer cannot see. These stand in for its functions and tell it.
#ifdef __SANITIZE_THREAD__

#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#include <glib.h>

#define IN_GLIB(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

void g_mutex_lock(GMutex* mutex) {
    static const auto kLock = IN_GLIB(g_mutex_lock);
    kLock(mutex);
    __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex* mutex) {
    static const auto kUnlock = IN_GLIB(g_mutex_unlock);
    __tsan_release(mutex);
    kUnlock(mutex);
}

void g_cond_wait(GCond* condition, GMutex* mutex) {
    static const auto kWait = IN_GLIB(g_cond_wait);
    __tsan_release(mutex);
    kWait(condition, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* condition, GMutex* mutex, gint64 end) {
    static const auto kWait = IN_GLIB(g_cond_wait_until);
    __tsan_release(mutex);
    const gboolean woken = kWait(condition, mutex, end);
    __tsan_acquire(mutex);
    return woken;
}

#endif
