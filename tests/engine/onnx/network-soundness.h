/* Checks all that steps.h and network.h promise to the back ends. */

#pragma once

#include "engine/cnn/network.h"

void assert_program_is_sound (const DetProgram *program);
