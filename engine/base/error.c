#include "engine/base/error.h"

GQuark
det_error_quark (void)
{
  return g_quark_from_static_string ("det-error-quark");
}
