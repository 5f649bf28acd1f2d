/* What the engine refuses, to bound its memory and time. */

#pragma once

/* Also after enlarging. */
#define DET_MAX_FRAME_SIDE 16384
#define DET_MAX_FRAME_PIXELS (1 << 27)

/* Of one plan, all areas together. */
#define DET_MAX_LEVELS 65536
#define DET_MAX_LEVEL_PIXELS (1LL << 31)
#define DET_MAX_HITS (1 << 22)

/* Pixels a side. */
#define DET_MAX_WINDOW 1024

#define DET_MAX_IN_FLIGHT 16
