engine_sources += custom_target('onnx-messages',
  input: 'onnx.proto',
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'])
engine_sources += files(
  '../cnn/compiled-network.c', '../cnn/layer-compiler.c', '../cnn/layer-fusion.c',
  '../cnn/layer-joins.c', '../cnn/layer-schedule.c', '../cnn/layers.c',

  'onnx-arithmetic.c', 'onnx-attention.c', 'onnx-constants.c', 'onnx-families.c',
  'onnx-file.c', 'onnx-filters.c', 'onnx-geometry.c', 'onnx-names.c', 'onnx-node.c',
  'onnx-operand.c', 'onnx-operators.c', 'onnx-pictures.c', 'onnx-probe.c',
  'onnx-rearrange.c', 'onnx-walk.c', 'read-onnx.c',
)
engine_deps += protobuf_dep
