#include "step/site_table.h"

#include <stdlib.h>
#include <string.h>

typedef struct Entry {
    const Site *site;
    int family; // another entry of it; the one that names itself stands for all
    int stage;  // higher than that of any parent
} Entry;

static int family_of(Entry *entries, int entry) {
    while (entries[entry].family != entry)
        entry = entries[entry].family = entries[entries[entry].family].family;
    return entry;
}

// `places` has the entry of each atom, or -1.
static Status find_families(Entry *entries, int count, const int *places) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int i = 0; i < count; i++)
            for (int k = 0; k < entries[i].site->parent_count; k++) {
                const int parent = places[entries[i].site->parents[k].atom];
                if (parent < 0)
                    continue;
                const int family = family_of(entries, parent);
                entries[family_of(entries, i)].family = family;
                if (entries[parent].stage < entries[i].stage)
                    continue;
                has_changed = true;
                entries[i].stage = entries[parent].stage + 1;
                if (entries[i].stage >= count)
                    return status_fail(STATUS_UNSUPPORTED,
                                       "the virtual sites depend on each other in a circle");
            }
    }
    for (int i = 0; i < count; i++)
        entries[i].family = family_of(entries, i);
    return STATUS_OK;
}

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return a->family != b->family ? a->family - b->family
           : a->stage != b->stage ? a->stage - b->stage
                                  : a->site->atom - b->site->atom;
}

static int padded_count(const Site *site) {
    return (site->parent_count + PARENT_BATCH - 1) / PARENT_BATCH * PARENT_BATCH;
}

static void write_row(SiteTable *table, int row, const Site *site, int first_parent, int *places) {
    table->rows[row] = (SiteRow){site->atom, (int)site->kind, first_parent, padded_count(site), 0};
    table->needs_box |= site->kind == SITE_SYMMETRY_IN_BOX;
    places[site->atom] = row;
    for (int axis = 0; axis < 3; axis++) {
        memcpy(table->numbers[row][axis], site->rotation[axis], sizeof site->rotation[axis]);
        table->numbers[row][axis][3] = site->offset[axis];
    }
    for (int k = 0; k < padded_count(site); k++) {
        const SiteParent *parent =
            k < site->parent_count ? &site->parents[k] : &(SiteParent){.atom = site->parents[0].atom};
        table->parents[first_parent + k][0] = parent->atom;
        table->parents[first_parent + k][1] = places[parent->atom];
        memcpy(table->weights[first_parent + k], parent->weights, sizeof parent->weights);
    }
}

static Status write_rows(SiteTable *table, const Site *sites, int atom_count, Owner *scratch) {
    Entry *entries = NULL;
    int *places = NULL;
    TRY(OWN_ARRAY(scratch, entries, table->count));
    TRY(OWN_ARRAY(scratch, places, atom_count));
    memset(places, -1, (size_t)atom_count * sizeof *places);
    for (int i = 0; i < table->count; i++) {
        places[sites[i].atom] = i;
        entries[i] = (Entry){&sites[i], i, 0};
        table->parent_count += padded_count(&sites[i]);
    }
    TRY(find_families(entries, table->count, places));
    qsort(entries, (size_t)table->count, sizeof *entries, compare_entries);
    TRY(OWN_ARRAY(&table->owner, table->rows, table->count));
    TRY(OWN_ARRAY(&table->owner, table->numbers, table->count));
    TRY(OWN_ARRAY(&table->owner, table->parents, table->parent_count));
    TRY(OWN_ARRAY(&table->owner, table->weights, table->parent_count));
    for (int row = 0, first_row = 0, first_parent = 0; row < table->count; row++) {
        write_row(table, row, entries[row].site, first_parent, places);
        first_parent += padded_count(entries[row].site);
        first_row = entries[row].family == entries[first_row].family ? first_row : row;
        table->rows[first_row].family_size++;
    }
    return STATUS_OK;
}

Status site_table_fill(SiteTable *table, const Site *sites, int count, int atom_count) {
    Owner scratch = {0};
    table->count = count;
    const Status status = count > 0 ? write_rows(table, sites, atom_count, &scratch) : STATUS_OK;
    owner_release(&scratch);
    return status;
}
