/* Latency and throughput of a network, from an NV12 frame on the host to
 * candidate boxes. */

#include "bench/drive.h"
#include "engine/base/limits.h"
#include "engine/cnn/runner.h"

typedef struct {
  const gchar *backend, *model, *clip, *size, *scaled, *second_pass;
  gint threads, in_flight, frames;
  gdouble min_confidence;
  gboolean device_memory;
} NetworkOptions;

typedef struct {
  NetworkOptions options;
  BenchClip clip;
  guint8 *pinned; /* a copy of the clip, or NULL */
  DetDevice *device;
  DetRunner *runner;
  DetPass passes[2];
  guint n_passes;
  DetInference *inferences[DET_MAX_IN_FLIGHT]; /* by a frame's number */
  GArray *candidates;
} NetworkBench;

static const DetPixelFormat nv12 = { .kr = 0.2126,
  .kb = 0.0722,
  .limited_range = true,
  .n_planes = 2,
  .n_components = 3,
  .depth = 8,
  .components = { { 0, 0, 1, 0, 0 }, { 1, 0, 2, 1, 1 }, { 1, 1, 2, 1, 1 } } };

static NetworkOptions
parse_options (gint argc, gchar ***argv)
{
  g_autoptr (GError) error = NULL;
  NetworkOptions o = { .backend = "cpu",
    .size = "1920x1080",
    .in_flight = 4,
    .frames = 320,
    .min_confidence = 0.5 };
  const GOptionEntry entries[] = {
    { "backend", 'b', 0, G_OPTION_ARG_STRING, &o.backend, "cpu or cuda",
        "NAME" },
    { "threads", 't', 0, G_OPTION_ARG_INT, &o.threads,
        "For the CPU back end (all)", "N" },
    { "model", 'm', 0, G_OPTION_ARG_FILENAME, &o.model, "An ONNX file",
        "FILE" },
    { "clip", 'c', 0, G_OPTION_ARG_FILENAME, &o.clip,
        "Raw NV12 frames (one of noise)", "FILE" },
    { "size", 's', 0, G_OPTION_ARG_STRING, &o.size, "Of a frame (1920x1080)",
        "WxH" },
    { "scaled", 0, 0, G_OPTION_ARG_STRING, &o.scaled,
        "What a frame is scaled to, before padding (its own size)", "WxH" },
    { "second-pass", 0, 0, G_OPTION_ARG_STRING, &o.second_pass,
        "Run the network again at this size", "WxH" },
    { "min-confidence", 0, 0, G_OPTION_ARG_DOUBLE, &o.min_confidence,
        "Of a candidate (0.5)", "X" },
    { "frames", 'n', 0, G_OPTION_ARG_INT, &o.frames,
        "To time in each measurement (320)", "N" },
    { "in-flight", 'f', 0, G_OPTION_ARG_INT, &o.in_flight,
        "Frames at once for the throughput; 1 leaves that out (4)", "N" },
    { "device-memory", 0, 0, G_OPTION_ARG_NONE, &o.device_memory,
        "Ask nvidia-smi what the network takes", NULL },
    G_OPTION_ENTRY_NULL,
  };

  bench_parse_options (argc, argv, NULL, entries);
  if (!o.model)
    g_set_error (&error, DET_ERROR, DET_ERROR_SETTINGS, "name a --model");
  else if (o.frames < 1 || o.in_flight < 1 || o.in_flight > DET_MAX_IN_FLIGHT)
    g_set_error (&error, DET_ERROR, DET_ERROR_SETTINGS,
        "time at least one frame, with 1 to %d in flight", DET_MAX_IN_FLIGHT);
  bench_check (error);
  if (!o.scaled)
    o.scaled = o.size;
  return o;
}

/* NV12 fills up its rows, and its first plane, to even numbers. */
static gsize
even (gint length)
{
  return (gsize) length + length % 2;
}

static BenchClip
make_clip (const NetworkOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  BenchClip clip = { .n_frames = 1 };

  bench_parse_size (options->size, &clip.width, &clip.height);
  det_frame_check_size (clip.width, clip.height, &error);
  bench_check (error);
  clip.frame_size = even (clip.width) * even (clip.height) * 3 / 2;
  if (options->clip) {
    bench_clip_load (&clip, options->clip);
    return clip;
  }
  clip.data = g_malloc (clip.frame_size);
  for (gsize i = 0; i < clip.frame_size; i++)
    clip.data[i] = g_rand_int (rand);
  return clip;
}

static DetNetwork *
load_network (const gchar *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, &error);

  bench_check (error);
  g_autoptr (GBytes) bytes = g_mapped_file_get_bytes (file);
  DetNetwork *network = det_network_from_onnx (bytes, &error);
  bench_check (error);
  return network;
}

static void
add_pass (NetworkBench *bench, DetNetwork *network, const gchar *scaled)
{
  g_autoptr (GError) error = NULL;
  DetPass *pass = &bench->passes[bench->n_passes++];
  DetInput *input = &pass->input;
  gint multiple = network->size_multiple;

  bench_parse_size (scaled, &input->scaled.width, &input->scaled.height);
  input->source = (DetBox){ 0, 0, bench->clip.width, bench->clip.height };
  input->size =
      (DetSize){ det_divide_up (input->scaled.width, multiple) * multiple,
        det_divide_up (input->scaled.height, multiple) * multiple };
  input->padding = network->heads.family == DET_FAMILY_YUNET ? 0 : 114;
  det_input_prepare (input, &nv12);
  pass->program = det_program_new (network, input->size, &error);
  bench_check (error);
}

static void
make_runner (NetworkBench *bench)
{
  const NetworkOptions *options = &bench->options;
  g_autoptr (GError) error = NULL;
  g_autoptr (DetNetwork) network = load_network (options->model);

  add_pass (bench, network, options->scaled);
  if (options->second_pass)
    add_pass (bench, network, options->second_pass);
  bench->runner =
      bench->device->ops->runner_new (bench->device, network, &error);
  bench_check (error);

  for (gint i = 0; i < options->in_flight; i++) {
    DetInference *inference = bench->inferences[i] =
        bench->runner->ops->inference_new (bench->runner, &error);

    bench_check (error);
    inference->frame = det_frame_new (bench->device, &error);
    bench_check (error);
    inference->passes = bench->passes;
    inference->n_passes = bench->n_passes;
    inference->selection.min_confidence = (float) options->min_confidence;
    memset (inference->selection.classes, 0xff,
        sizeof inference->selection.classes);
  }
}

static void
submit (gpointer data, guint number)
{
  NetworkBench *bench = data;
  const BenchClip *clip = &bench->clip;
  g_autoptr (GError) error = NULL;
  DetInference *inference =
      bench->inferences[number % bench->options.in_flight];
  guint8 *pixels = (bench->pinned ? bench->pinned : clip->data) +
      number % clip->n_frames * clip->frame_size;
  gint stride = (gint) even (clip->width);
  DetPicture picture = { .format = nv12,
    .memory = bench->pinned ? DET_MEMORY_PINNED : DET_MEMORY_HOST,
    .width = clip->width,
    .height = clip->height,
    .planes = { pixels, pixels + stride * even (clip->height) },
    .strides = { stride, stride } };

  if (det_frame_load (inference->frame, &picture, DET_FRAME_COLOR, &error))
    bench->runner->ops->submit (bench->runner, inference, &error);
  bench_check (error);
}

static void
collect (gpointer data, guint number)
{
  NetworkBench *bench = data;
  g_autoptr (GError) error = NULL;

  g_array_set_size (bench->candidates, 0);
  bench->runner->ops->collect (bench->runner,
      bench->inferences[number % bench->options.in_flight], bench->candidates,
      &error);
  bench_check (error);
}

/* One frame at a time. Returns the mean number of candidates. */
static gdouble
time_frames (NetworkBench *bench, GArray *times)
{
  gdouble candidates = 0;

  for (gint i = 0; i < bench->options.frames; i++) {
    gdouble start = bench_wall_ms ();

    submit (bench, i);
    collect (bench, i);
    gdouble time = bench_wall_ms () - start;

    g_array_append_val (times, time);
    candidates += bench->candidates->len;
  }
  return candidates / bench->options.frames;
}

static gdouble
device_mb (const NetworkBench *bench)
{
  return bench->options.device_memory ? bench_device_mb () : NAN;
}

static void
clear_bench (NetworkBench *bench)
{
  for (gint i = 0; i < bench->options.in_flight; i++) {
    DetFrame *frame = bench->inferences[i]->frame;

    bench->runner->ops->inference_free (bench->runner, bench->inferences[i]);
    det_frame_free (frame);
  }
  bench->runner->ops->free (bench->runner);
  for (guint i = 0; i < bench->n_passes; i++)
    det_program_unref (bench->passes[i].program);
  if (bench->pinned)
    bench->device->ops->input_free (
        bench->device, DET_MEMORY_PINNED, bench->pinned);
  det_device_unref (bench->device);
  g_array_unref (bench->candidates);
  g_free (bench->clip.data);
}

int
main (int argc, char **argv)
{
  NetworkBench bench = { .options = parse_options (argc, &argv),
    .candidates = g_array_new (FALSE, FALSE, sizeof (DetCandidate)) };
  const NetworkOptions *options = &bench.options;
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));

  bench.clip = make_clip (options);
  bench.device = bench_open_device (options->backend, options->threads);
  bench.pinned = bench_pin_clip (bench.device, &bench.clip);
  gdouble device_before = device_mb (&bench);
  gdouble host_before = bench_resident_mb ();

  gdouble start = bench_wall_ms ();
  make_runner (&bench);
  submit (&bench, 0);
  collect (&bench, 0);
  gdouble first_result_ms = bench_wall_ms () - start;

  /* Lets every inference and frame allocate its memory. */
  bench_frames_per_second (
      submit, collect, &bench, 2 * options->in_flight, options->in_flight);

  start = bench_cpu_ms ();
  gdouble candidates = time_frames (&bench, times);
  gdouble cpu_ms = (bench_cpu_ms () - start) / options->frames;
  gdouble fps = options->in_flight > 1
      ? bench_frames_per_second (
            submit, collect, &bench, options->frames, options->in_flight)
      : NAN;

  bench_print (bench.device->description,
      (BenchFigure[]){ { "first_result_ms", first_result_ms },
          { "min_ms", bench_quantile (times, 0) },
          { "median_ms", bench_quantile (times, 0.5) },
          { "p99_ms", bench_quantile (times, 0.99) }, { "cpu_ms", cpu_ms },
          { "fps", fps }, { "candidates", candidates },
          { "host_mb", bench_resident_mb () - host_before },
          { "device_mb", device_mb (&bench) - device_before }, { NULL, 0 } });
  clear_bench (&bench);
  return 0;
}
