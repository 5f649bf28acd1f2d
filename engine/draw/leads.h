/* Hides objects before their first detection. It previews each frame some time
 * before that frame is drawn on. */

#pragma once

#include "engine/draw/privacy.h"

typedef struct DetLeads DetLeads;

DetLeads *det_leads_new (void);
void det_leads_free (DetLeads *leads);

/* For frames that have nothing to do with those before, all drawn by now. */
void det_leads_forget (DetLeads *leads);

/* Takes the next frame, at a later time than the last. */
void det_leads_preview (DetLeads *leads, const DetPrivacySettings *settings,
    const DetResults *results, DetSize frame, gdouble seconds);

/* Hides where the objects that appear in later previews may have been, in the
 * frame previewed at @seconds. Returns FALSE if they were too many to keep. */
gboolean det_leads_hide (const DetLeads *leads,
    const DetPrivacySettings *settings, gdouble seconds, DetDrawing *drawing);

/* Whether a frame after the one at @seconds is known to have been scanned. */
gboolean det_leads_reach_a_scan (const DetLeads *leads, gdouble seconds);

/* Forgets the objects that appear up to @seconds. */
void det_leads_pass (DetLeads *leads, gdouble seconds);
