#include "tests/support/memory-gauge.h"

#include <dlfcn.h>
#include <malloc.h>

#include "tests/support/suite.h"

/* Covers the caches of GLib and malloc. One leaked block a cycle is less, but
 * that is what LeakSanitizer finds. */
#define HOST_SLACK (256 << 10)
/* The driver takes memory in steps of 2 MiB. */
#define DEVICE_SLACK (8 << 20)

static gint64
host_usage (void)
{
  /* A sanitizer has its own heap, of which mallinfo2() knows nothing. */
  size_t (*ask_sanitizer) (void) =
      dlsym (RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes");

  if (ask_sanitizer)
    return (gint64) ask_sanitizer ();

  struct mallinfo2 heap = mallinfo2 ();
  return (gint64) (heap.uordblks + heap.hblkhd);
}

static gint64
device_usage (void)
{
  if (g_str_equal (test_backend_name (), "cpu"))
    return 0;

  g_autoptr (DetDevice) device = test_backend_open ();
  void *driver = dlopen ("libcuda.so.1", RTLD_NOW);
  int (*set_context) (void *) = dlsym (driver, "cuCtxSetCurrent");
  int (*get_info) (size_t *, size_t *) = dlsym (driver, "cuMemGetInfo_v2");
  size_t available = 0, total = 0;

  fail_if (set_context (device->cuda_context) ||
      get_info (&available, &total) || set_context (NULL));
  dlclose (driver);
  return (gint64) (total - available);
}

/* Under an allocator that the gauge cannot see, every test would pass. */
static void
assert_a_leak_would_show (void)
{
  const gsize size = 32 * HOST_SLACK;
  gint64 before = host_usage ();
  gpointer volatile block = g_malloc (size);

  fail_unless (host_usage () - before > (gint64) size / 2,
      "the memory in use cannot be measured with this allocator");
  g_free (block);
}

void
memory_gauge_watch (MemoryGauge *warm, guint step, guint count)
{
  if (step == count / 4)
    *warm = (MemoryGauge){ host_usage (), device_usage () };
  if (step < count)
    return;

  gint64 on_host = host_usage () - warm->host;
  gint64 on_device = device_usage () - warm->device;

  g_print ("%u steps: %+" G_GINT64_FORMAT " bytes on the host, "
           "%+" G_GINT64_FORMAT " on the device\n",
      count, on_host, on_device);
  ck_assert_int_lt (on_host, HOST_SLACK);
  ck_assert_int_lt (on_device, DEVICE_SLACK);
  assert_a_leak_would_show ();
}
