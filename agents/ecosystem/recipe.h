/* How an ecosystem's tests are run, from agents/ecosystem/NAME/tests.yml and one tree's files.
 *
 * A recipe is a map of choices, made in order. Each is a text, or a list of options of which the
 * first that holds counts; with none it is empty. An option has:
 *
 *   in       patterns of files in the project's folder, or after a slash in the root; one must
 * exist find     a regular expression that one of them must match. JSON, TOML, YAML and XML are
 *            presented as lines of `dotted.key=value`, unless `raw` is set
 *   if       names of earlier choices, one of which must not be empty; `unless` is the opposite
 *   take     `newest` for the highest version found, or `all` to join all values, within `around`
 *   value    by default {{}}, which is the first capture. {{file}} and {{CHOICE}} are replaced too
 *   says     what to tell the user of this choice
 *
 * Choices that others read:
 *
 *   marks, rank          files that show the ecosystem; the lowest rank wins
 *   image, conda, debian, system     as in sandbox/toolchain/on_demand.h
 *   registry, environment            scripts that start each command; the first in any project
 *   setup, test          scripts. `refresh` replaces the set-up when what it installed is still
 *                        there, and `rebuild` is its part that must follow an edit of the source
 *   manifests, keep      the files that decide what is installed, and the folders that hold it
 *   never_installed      what the manifests name, if the set-up cannot get that
 *   sources              the files that `measure` and `coverage` cover: one script goes before the
 *                        tests, and one prints LCOV after. They have $CHANGED and $COVERAGE_DIR
 *   covers_only_loaded   a file that the tests never load is absent from that
 *   incidental           matches statements, such as logging, that need no test
 *   declares, skips      match a test's start, capturing its name, and a mark that skips tests */
#pragma once
#include "agents/job/job.h"

/* Gives the caller an array with each recipe that finds tests and whose sources the change touches,
 * or else the best that fits the folder, which is "" or ends in a slash. Each is the choices that
 * are not empty, and "reasons": what they say, and from which file. */
MUST_CHECK int recipes_choose(json_t **out, struct job *job, const char *folder, enum tree tree,
			      struct error *err);
/* One choice that is a plain text, of every recipe, each followed by `separator`. Caller frees. */
char *recipes_join(const char *name, const char *separator);
