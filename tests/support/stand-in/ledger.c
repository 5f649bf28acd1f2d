#include "tests/support/stand-in/ledger.h"

#include <stdlib.h>
#include <string.h>

#define ALIGNMENT 256
#define MAX_PUSHED 16

typedef struct {
  StandInKind kind;
  guint8 *start;
  gsize size;
  CUcontext context;
} Object;

static GRecMutex lock;
#define LOCKED \
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = \
      g_rec_mutex_locker_new (&lock)

static GList *objects;
static GHashTable *calls;
static StandInFailure planned;
static guint matching_calls, pushed_anywhere;
static gboolean failed, push_failed;
static const gchar *misuse;
static gconstpointer last_source;

static _Thread_local CUcontext pushed[MAX_PUSHED];
static _Thread_local guint n_pushed;

void
stand_in_plan_failure (StandInFailure failure)
{
  LOCKED;

  planned = failure;
  matching_calls = 0;
  failed = push_failed = FALSE;
  g_clear_pointer (&calls, g_hash_table_unref);
}

void
stand_in_reset (void)
{
  stand_in_plan_failure ((StandInFailure){ .result = CUDA_SUCCESS });
}

guint
stand_in_count_calls (const gchar *prefix)
{
  LOCKED;
  GHashTableIter iter;
  gpointer name, count;
  guint total = 0;

  if (!calls)
    return 0;
  g_hash_table_iter_init (&iter, calls);
  while (g_hash_table_iter_next (&iter, &name, &count))
    total += g_str_has_prefix (name, prefix) ? GPOINTER_TO_UINT (count) : 0;
  return total;
}

gboolean
stand_in_has_failed (void)
{
  LOCKED;

  return failed;
}

CUresult
ledger_call (const gchar *call)
{
  LOCKED;

  if (!calls)
    calls = g_hash_table_new (g_str_hash, g_str_equal);
  g_hash_table_insert (calls, (gpointer) call,
      GUINT_TO_POINTER (
          GPOINTER_TO_UINT (g_hash_table_lookup (calls, call)) + 1));

  if (planned.result == CUDA_SUCCESS ||
      (planned.prefix && !g_str_has_prefix (call, planned.prefix)) ||
      (matching_calls++ != planned.first && !(failed && planned.lasting)))
    return CUDA_SUCCESS;
  failed = TRUE;
  push_failed |= g_str_has_prefix (call, "cuCtxPush");
  return planned.result;
}

void
ledger_note_misuse (const gchar *call, const gchar *what)
{
  LOCKED;
  g_autofree gchar *text = g_strdup_printf ("%s: %s", call, what);

  if (!misuse)
    misuse = g_intern_string (text);
}

const gchar *
stand_in_misuse (void)
{
  LOCKED;

  return misuse || !pushed_anywhere ? misuse : "a context is still pushed";
}

CUresult
ledger_call_in_context (const gchar *call)
{
  LOCKED;

  /* Whoever could not enter a context still has to try to free things. */
  if (n_pushed == 0 && !push_failed)
    ledger_note_misuse (call, "no context is current");
  return ledger_call (call);
}

static GList *
find (gconstpointer address)
{
  for (GList *link = objects; link; link = link->next) {
    const Object *object = link->data;

    if ((guintptr) address - (guintptr) object->start < object->size)
      return link;
  }
  return NULL;
}

StandInKind
stand_in_kind_of (gconstpointer address)
{
  LOCKED;
  GList *link = find (address);

  return link ? ((Object *) link->data)->kind : STAND_IN_ANY;
}

gboolean
ledger_check (
    const gchar *call, StandInKind kind, gconstpointer address, gsize size)
{
  LOCKED;
  GList *link = find (address);
  const Object *object = link ? link->data : NULL;

  if (!object || (kind != STAND_IN_ANY && kind != object->kind))
    ledger_note_misuse (call, "not a live object of the right kind");
  else if ((const guint8 *) address + size > object->start + object->size)
    ledger_note_misuse (call, "past the end of an allocation");
  else if (kind != STAND_IN_CONTEXT && n_pushed > 0 &&
      object->context != pushed[n_pushed - 1])
    ledger_note_misuse (call, "an object of another context");
  else
    return TRUE;
  return FALSE;
}

void
ledger_push (const gchar *call, CUcontext context)
{
  LOCKED;

  ledger_check (call, STAND_IN_CONTEXT, context, 0);
  g_assert_cmpuint (n_pushed, <, MAX_PUSHED);
  pushed[n_pushed++] = context;
  pushed_anywhere++;
}

CUcontext
ledger_pop (const gchar *call)
{
  LOCKED;

  if (n_pushed == 0) {
    ledger_note_misuse (call, "no context is current");
    return NULL;
  }
  pushed_anywhere--;
  return pushed[--n_pushed];
}

gpointer
ledger_add (StandInKind kind, gsize size)
{
  LOCKED;
  Object *object = g_new (Object, 1);
  gpointer start = NULL;

  if (posix_memalign (&start, ALIGNMENT, size) != 0)
    g_error ("out of host memory");
  *object = (Object){ kind, memset (start, 0, size), size,
    n_pushed ? pushed[n_pushed - 1] : NULL };
  objects = g_list_prepend (objects, object);
  return start;
}

void
ledger_remove (const gchar *call, StandInKind kind, gpointer object)
{
  LOCKED;

  if (!ledger_check (call, kind, object, 0))
    return;
  for (GList *link = objects; link; link = link->next) {
    if (((Object *) link->data)->context == object)
      ledger_note_misuse (call, "the context still has objects");
  }

  GList *link = find (object);

  free (object);
  g_free (link->data);
  objects = g_list_delete_link (objects, link);
}

guint
stand_in_count_objects (StandInKind kind)
{
  LOCKED;
  guint count = 0;

  for (GList *link = objects; link; link = link->next)
    count += kind == STAND_IN_ANY || ((Object *) link->data)->kind == kind;
  return count;
}

void
ledger_note_source (gconstpointer source)
{
  LOCKED;

  last_source = source;
}

gconstpointer
stand_in_last_source (void)
{
  LOCKED;

  return last_source;
}
