/* Latency and throughput of one detector, from a host frame to grouped boxes.
 */

#include "config.h"

#include <math.h>
#include <string.h>

#include "bench/measure.h"
#include "engine/base/limits.h"
#include "engine/cascade/cascade-model.h"
#include "engine/catalog/catalog.h"
#include "engine/hog/hog-model.h"
#include "engine/neural/neural-model.h"

typedef struct {
  const gchar *backend, *model, *size;
  gint threads, in_flight, frames, input_size;
  gdouble upscale, hit_threshold, min_confidence;
  gboolean hog, network, pageable, resident, motion_gate, device_memory;
} Options;

typedef struct {
  Options options;
  BenchClip clip;
  guint8 *pinned; /* a copy of the clip, or NULL */
  GPtrArray *resident; /* DetFrame: the same on the device, or none */
  DetDevice *device;
  DetDetector *detector;
  union {
    DetSettings any;
    DetWindowSettings window;
    DetNeuralSettings neural;
  } settings;
  DetSearch *searches[DET_MAX_IN_FLIGHT]; /* used in turn */
  guint n_submitted, n_collected;
  DetFrame *frames[DET_MAX_IN_FLIGHT];
  GAsyncQueue *idle, *busy; /* DetFrame */
  GArray *objects;
} Bench;

/* Times, and the means over the frames of what was found. */
typedef struct {
  gdouble median_ms, p99_ms, cpu_ms;
  gdouble windows, hits, objects;
} Latency;

static Options
parse_options (gint argc, gchar ***argv)
{
  Options o = { .backend = "cpu",
    .size = "1920x1080",
    .in_flight = 4,
    .frames = 320,
    .upscale = 1 };
  const GOptionEntry entries[] = {
    { "backend", 'b', 0, G_OPTION_ARG_STRING, &o.backend, "cpu or cuda",
        "NAME" },
    { "threads", 't', 0, G_OPTION_ARG_INT, &o.threads,
        "For the CPU back end (all)", "N" },
    { "hog", 0, 0, G_OPTION_ARG_NONE, &o.hog, "HOG instead of a cascade",
        NULL },
#ifdef HAVE_CNN
    { "network", 0, 0, G_OPTION_ARG_NONE, &o.network,
        "A network instead of a cascade, on the clip as NV12", NULL },
    { "input-size", 0, 0, G_OPTION_ARG_INT, &o.input_size,
        "For a network (its own)", "N" },
    { "min-confidence", 0, 0, G_OPTION_ARG_DOUBLE, &o.min_confidence,
        "For a network (its own)", "X" },
#endif
    { "model", 'm', 0, G_OPTION_ARG_FILENAME, &o.model,
        "A name or path (frontalface_default, people, yunet)", "MODEL" },
    { "size", 's', 0, G_OPTION_ARG_STRING, &o.size, "Of a frame (1920x1080)",
        "WxH" },
    { "frames", 'n', 0, G_OPTION_ARG_INT, &o.frames,
        "To time in each measurement (320)", "N" },
    { "in-flight", 'f', 0, G_OPTION_ARG_INT, &o.in_flight,
        "Frames at once for the throughput; 1 leaves that out (4)", "N" },
    { "upscale", 0, 0, G_OPTION_ARG_DOUBLE, &o.upscale, "Enlargement (1)",
        "X" },
    { "hit-threshold", 0, 0, G_OPTION_ARG_DOUBLE, &o.hit_threshold,
        "For HOG (0)", "X" },
    { "motion-gate", 0, 0, G_OPTION_ARG_NONE, &o.motion_gate,
        "Scan only what changed", NULL },
    { "pageable", 0, 0, G_OPTION_ARG_NONE, &o.pageable,
        "Upload from ordinary memory", NULL },
    { "resident", 0, 0, G_OPTION_ARG_NONE, &o.resident,
        "Keep the clip on the device, as a decoder would", NULL },
    { "device-memory", 0, 0, G_OPTION_ARG_NONE, &o.device_memory,
        "Ask nvidia-smi what the detector takes", NULL },
    G_OPTION_ENTRY_NULL,
  };

  bench_parse_options (argc, argv, "CLIP.gray", entries);
  if (!o.model)
    o.model = o.network ? "yunet" : o.hog ? "people" : "frontalface_default";
  return o;
}

static DetDevice *
open_device (const Options *options)
{
  g_autoptr (GError) error = NULL;
  DetDevice *device = NULL;

  if (g_str_equal (options->backend, "cpu"))
    device = det_cpu_device_open (MAX (options->threads, 0));
  else if (g_str_equal (options->backend, "cuda"))
    device = det_cuda_device_open (0, &error);
  else
    g_set_error (
        &error, DET_ERROR, DET_ERROR_SETTINGS, "the back end is cpu or cuda");
  bench_check (error);
  return device;
}

static const DetPixelFormat nv12 = { .kr = 0.2126,
  .kb = 0.0722,
  .limited_range = true,
  .n_planes = 2,
  .n_components = 3,
  .depth = 8,
  .components = { { 0, 0, 1, 0, 0 }, { 1, 0, 2, 1, 1 }, { 1, 1, 2, 1, 1 } } };

/* Gives each gray frame a plane of neutral colour. */
static void
turn_into_nv12 (BenchClip *clip)
{
  g_autoptr (GError) error = NULL;
  g_autofree guint8 *gray = clip->data;
  gsize gray_size = clip->frame_size;

  if (clip->width % 2 || clip->height % 2)
    g_set_error (&error, DET_ERROR, DET_ERROR_SETTINGS,
        "NV12 needs an even width and height");
  bench_check (error);
  clip->frame_size = gray_size * 3 / 2;
  clip->data = g_malloc_n (clip->n_frames, clip->frame_size);
  memset (clip->data, 128, clip->n_frames * clip->frame_size);
  for (guint i = 0; i < clip->n_frames; i++)
    memcpy (clip->data + i * clip->frame_size, gray + i * gray_size, gray_size);
}

static void
pin_clip (Bench *bench)
{
  g_autoptr (GError) error = NULL;
  gsize size = bench->clip.frame_size * bench->clip.n_frames;

  if (bench->options.pageable || !bench->device->ops->input_alloc)
    return;
  bench->pinned = bench->device->ops->input_alloc (
      bench->device, DET_MEMORY_PINNED, size, &error);
  bench_check (error);
  memcpy (bench->pinned, bench->clip.data, size);
}

static DetPicture
picture_on_host (const Bench *bench, guint index)
{
  const BenchClip *clip = &bench->clip;
  DetPlane gray = { (bench->pinned ? bench->pinned : clip->data) +
        index * clip->frame_size,
    clip->width, clip->width, clip->height };
  DetPicture picture = det_picture_of_gray (
      &gray, bench->pinned ? DET_MEMORY_PINNED : DET_MEMORY_HOST);

  if (bench->options.network) {
    picture.format = nv12;
    picture.planes[1] = picture.planes[0] + (gsize) clip->width * clip->height;
    picture.strides[1] = clip->width;
  }
  return picture;
}

static void
upload_clip (Bench *bench)
{
  g_autoptr (GError) error = NULL;

  bench->resident =
      g_ptr_array_new_with_free_func ((GDestroyNotify) det_frame_free);
  for (guint i = 0; i < bench->clip.n_frames && bench->options.resident; i++) {
    DetPicture picture = picture_on_host (bench, i);
    DetFrame *frame = det_frame_new (bench->device, &error);

    if (frame && det_frame_load (frame, &picture, DET_FRAME_COLOR, &error))
      frame->ops->wait (frame, &error);
    bench_check (error);
    g_ptr_array_add (bench->resident, frame);
  }
}

/* Also chooses its settings. */
static DetModel *
load_model (Bench *bench)
{
  const Options *options = &bench->options;
  g_autoptr (GError) error = NULL;
  DetModel *model;

#ifdef HAVE_CNN
  if (options->network) {
    model = det_model_load (DET_MODEL_NEURAL, options->model, NULL, &error);
    bench_check (error);
    bench->settings.neural = det_neural_settings_for_model (model);
    bench->settings.neural.input_size = options->input_size;
    if (options->min_confidence > 0)
      bench->settings.any.min_confidence = options->min_confidence;
    return model;
  }
#endif
  model = det_model_load (options->hog ? DET_MODEL_HOG : DET_MODEL_CASCADE,
      options->model, NULL, &error);
  bench_check (error);
  bench->settings.window =
      det_window_settings_for_model (DET_WINDOW_MODEL (model));
  bench->settings.window.upscale = options->upscale;
  bench->settings.window.hit_threshold = options->hit_threshold;
  return model;
}

static void
make_detector (Bench *bench)
{
  const Options *options = &bench->options;
  g_autoptr (GError) error = NULL;
  g_autoptr (DetModel) model = load_model (bench);

  det_check_range (
      "max-in-flight", options->in_flight, 1, DET_MAX_IN_FLIGHT, &error);
  bench_check (error);
  bench->detector =
      det_detector_new (bench->device, model, options->in_flight, &error);
  bench_check (error);

  bench->settings.any.motion_gate = options->motion_gate;
  for (gint i = 0; i < options->in_flight; i++) {
    bench->searches[i] = det_search_new (bench->detector, &error);
    bench_check (error);
    bench->frames[i] = det_frame_new (bench->device, &error);
    bench_check (error);
  }
}

static void
submit (Bench *bench, DetFrame *frame, guint number)
{
  g_autoptr (GError) error = NULL;
  DetSearch *search =
      bench->searches[bench->n_submitted++ % bench->options.in_flight];
  guint index = number % bench->clip.n_frames;
  DetPicture picture = bench->resident->len > 0
      ? ((DetFrame *) bench->resident->pdata[index])->color
      : picture_on_host (bench, index);

  if (det_frame_load (frame, &picture,
          bench->detector->model->kind->needs |
              (bench->options.motion_gate ? DET_FRAME_GRAY : 0),
          &error))
    det_search_submit (search, &bench->settings.any, frame, NULL, &error);
  bench_check (error);
}

static DetSearchReport
collect (Bench *bench)
{
  g_autoptr (GError) error = NULL;
  DetSearch *search =
      bench->searches[bench->n_collected++ % bench->options.in_flight];
  DetSearchReport report;

  det_search_collect (search, bench->objects, &report, &error);
  bench_check (error);
  return report;
}

/* Lets every search and frame allocate its memory. */
static void
warm_up (Bench *bench)
{
  det_detector_settle (bench->detector);
  for (gint i = 0; i < bench->options.in_flight; i++)
    submit (bench, bench->frames[i], i);
  for (gint i = 0; i < bench->options.in_flight; i++)
    collect (bench);
  det_detector_settle (bench->detector);
  if (bench->options.motion_gate)
    det_detector_reset (bench->detector);
}

static Latency
measure_latency (Bench *bench)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));
  gdouble n_frames = bench->options.frames, cpu_start = bench_cpu_ms ();
  Latency latency = { 0 };

  for (gint i = 0; i < bench->options.frames; i++) {
    gdouble start = bench_wall_ms ();

    submit (bench, bench->frames[0], i);
    DetSearchReport report = collect (bench);
    gdouble time = bench_wall_ms () - start;

    g_array_append_val (times, time);
    latency.windows += (gdouble) report.windows / n_frames;
    latency.hits += report.hits / n_frames;
    latency.objects += bench->objects->len / n_frames;
  }
  latency.cpu_ms = (bench_cpu_ms () - cpu_start) / n_frames;
  latency.median_ms = bench_quantile (times, 0.5);
  latency.p99_ms = bench_quantile (times, 0.99);
  return latency;
}

static gpointer
collect_all (gpointer data)
{
  Bench *bench = data;

  for (gint i = 0; i < bench->options.frames; i++) {
    DetFrame *frame = g_async_queue_pop (bench->busy);

    collect (bench);
    g_async_queue_push (bench->idle, frame);
  }
  return NULL;
}

static gdouble
measure_throughput (Bench *bench)
{
  g_autoptr (GAsyncQueue) idle = bench->idle = g_async_queue_new ();
  g_autoptr (GAsyncQueue) busy = bench->busy = g_async_queue_new ();

  for (gint i = 0; i < bench->options.in_flight; i++)
    g_async_queue_push (idle, bench->frames[i]);

  GThread *collector = g_thread_new ("collector", collect_all, bench);
  gdouble start = bench_wall_ms ();

  for (gint i = 0; i < bench->options.frames; i++) {
    DetFrame *frame = g_async_queue_pop (idle);

    submit (bench, frame, i);
    g_async_queue_push (busy, frame);
  }
  g_thread_join (collector);
  return 1e3 * bench->options.frames / (bench_wall_ms () - start);
}

static gdouble
device_mb (const Bench *bench)
{
  return bench->options.device_memory ? bench_device_mb () : NAN;
}

static void
clear_detector (Bench *bench)
{
  for (gint i = 0; i < bench->options.in_flight; i++) {
    det_search_free (bench->searches[i]);
    det_frame_free (bench->frames[i]);
  }
  det_detector_unref (bench->detector);
}

#define FURTHER_STREAMS 8

/* What each further stream adds, as the first also brings the device's scratch
 * memory. Several are needed, since the driver takes 2 MB at a time. */
static gdouble
stream_mb (const Bench *first)
{
  Bench others[FURTHER_STREAMS];
  gdouble before = device_mb (first);

  if (isnan (before))
    return NAN;
  for (guint i = 0; i < G_N_ELEMENTS (others); i++) {
    others[i] = *first;
    make_detector (&others[i]);
    warm_up (&others[i]);
  }

  gdouble added = device_mb (first) - before;

  for (guint i = 0; i < G_N_ELEMENTS (others); i++)
    clear_detector (&others[i]);
  return added / FURTHER_STREAMS;
}

static void
clear_bench (Bench *bench)
{
  clear_detector (bench);
  g_ptr_array_unref (bench->resident);
  if (bench->pinned)
    bench->device->ops->input_free (
        bench->device, DET_MEMORY_PINNED, bench->pinned);
  det_device_unref (bench->device);
  g_array_unref (bench->objects);
  g_free (bench->clip.data);
}

int
main (int argc, char **argv)
{
  Bench bench = { .options = parse_options (argc, &argv),
    .objects = g_array_new (FALSE, FALSE, sizeof (DetObject)) };

  bench.clip = bench_clip_read (argv[1], bench.options.size);
  if (bench.options.network)
    turn_into_nv12 (&bench.clip);

  gdouble start = bench_wall_ms ();
  bench.device = open_device (&bench.options);
  gdouble open_ms = bench_wall_ms () - start;

  pin_clip (&bench);
  upload_clip (&bench);
  gdouble device_before = device_mb (&bench);
  gdouble host_before = bench_resident_mb ();

  start = bench_wall_ms ();
  make_detector (&bench);
  submit (&bench, bench.frames[0], 0);
  collect (&bench);
  gdouble first_result_ms = bench_wall_ms () - start;

  warm_up (&bench);
  Latency latency = measure_latency (&bench);
  gdouble fps = bench.options.in_flight > 1 ? measure_throughput (&bench) : NAN;
  gdouble host_mb = bench_resident_mb () - host_before;
  gdouble first_mb = device_mb (&bench) - device_before;

  bench_print (bench.device->description,
      (BenchFigure[]){ { "open_ms", open_ms },
          { "first_result_ms", first_result_ms },
          { "median_ms", latency.median_ms }, { "p99_ms", latency.p99_ms },
          { "cpu_ms", latency.cpu_ms }, { "fps", fps },
          { "windows", latency.windows }, { "hits", latency.hits },
          { "objects", latency.objects }, { "host_mb", host_mb },
          { "device_mb", first_mb }, { "stream_mb", stream_mb (&bench) },
          { NULL, 0 } });
  clear_bench (&bench);
  return 0;
}
