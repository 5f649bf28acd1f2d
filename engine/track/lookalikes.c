#include "engine/track/lookalikes.h"

/* A class takes over with these times the leader's votes, so that a label does
 * not flicker between two that are level. */
#define OUTVOTING 1.5

/* Only classes that never share a place, as a rider and a bicycle do. */
static const struct {
  const gchar *name;
  const gchar *labels[DET_MAX_LOOKALIKES];
} known[] = {
  { "(vehicle)", { "car", "truck", "bus", "van", "lorry" } },
  { "(cycle)", { "bicycle", "motorcycle", "motorbike" } },
};

typedef struct {
  GQuark name;
  GQuark labels[DET_MAX_LOOKALIKES];
} Lookalikes;

static gpointer
make_quarks (gpointer unused)
{
  static Lookalikes groups[G_N_ELEMENTS (known)];

  for (guint i = 0; i < G_N_ELEMENTS (known); i++) {
    groups[i].name = g_quark_from_string (known[i].name);
    for (guint j = 0; j < DET_MAX_LOOKALIKES; j++)
      groups[i].labels[j] = g_quark_from_string (known[i].labels[j]);
  }
  return groups;
}

static const Lookalikes *
find_group (const DetObject *object, guint *member)
{
  static GOnce once = G_ONCE_INIT;
  const Lookalikes *groups = g_once (&once, make_quarks, NULL);

  for (guint i = 0; object->neural && i < G_N_ELEMENTS (known); i++) {
    for (*member = 0; *member < DET_MAX_LOOKALIKES; ++*member) {
      if (groups[i].labels[*member] == object->label)
        return &groups[i];
    }
  }
  return NULL;
}

GQuark
det_lookalikes_group_of (const DetObject *object)
{
  guint member;
  const Lookalikes *group = find_group (object, &member);

  return group ? group->name : object->label;
}

GQuark
det_ballot_cast (DetBallot *ballot, const DetObject *object)
{
  guint member;
  const Lookalikes *group = find_group (object, &member);

  if (!group)
    return object->label;
  ballot->votes[member] += object->confidence;
  if (ballot->votes[member] > OUTVOTING * ballot->votes[ballot->leader] ||
      ballot->votes[ballot->leader] == 0)
    ballot->leader = member;
  return group->labels[ballot->leader];
}
