#pragma once

#include <glib.h>

/* Holds a GMutex until the end of the block. */
#define DET_HOLD(mutex) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) G_PASTE (holder, __LINE__) = \
      g_mutex_locker_new (mutex)
