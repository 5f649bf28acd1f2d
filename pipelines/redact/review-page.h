/* The HTML page on which a person reviews a run. It needs no other file. */

#pragma once

#include "doubts.h"
#include "job-list.h"

typedef struct ReviewPage ReviewPage;

ReviewPage *review_page_new (void);
void review_page_free (ReviewPage *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ReviewPage, review_page_free)

/* @doubts is an array of Doubt. */
void review_page_add_result (ReviewPage *self, const RedactJob *job,
    const Findings *findings, const GArray *doubts);

void review_page_add_failure (
    ReviewPage *self, const RedactJob *job, const gchar *message);

gchar *review_page_to_html (const ReviewPage *self, const gchar *summary);
