#include <pthread.h>
#include <stdatomic.h>

#include "server/store/nodes.h"
#include "server/store/overview.h"
#include "server/store/registry_paths.h"
#include "server/workflow/admission.h"
#include "tests/unit/store_fixture.h"

#define HOUR_MS 3600000
#define auto_step __attribute__((cleanup(step_release)))

static int64_t review_of(int64_t repository_number, int64_t number)
{
	int64_t repository = 0, review = 0;
	WRITE(repository_ensure(&repository, db, "main", repository_number, "acme/shop", 0,
				&test_error));
	WRITE(review_ensure(&review, db, repository, number, &test_error));
	return review;
}

static void add(struct step_draft draft)
{
	draft.name = draft.name ? draft.name : "work";
	WRITE(step_add(db, &draft, &test_error));
}

static struct claim usual(const char *node, enum step_pool pool)
{
	return (struct claim){node, ",,", pool, HOUR_MS, .per_repository = 100};
}

static struct step take(struct claim claim)
{
	struct step step = {0};
	WRITE(step_claim(&step, db, &claim, &test_error));
	return step;
}

/* The review of the next step, or 0. */
static int64_t next_review(struct claim claim)
{
	auto_step struct step step = take(claim);
	return step.review;
}

static int commit(const struct step *step)
{
	error_clear(&test_error);
	return STORE_WRITE(test_store, &test_error,
			   step_hold(db, step, &test_error) < 0
				   ? -1
				   : step_complete(db, step, NULL, &test_error));
}

static void a_stalled_owner_cannot_commit_or_renew(void **state)
{
	add((struct step_draft){.review = review_of(1, 1), .pool = POOL_VM});
	auto_step struct step stalled = take(usual("a", POOL_VM));
	assert_int_equal(next_review(usual("b", POOL_VM)), 0);

	execute("UPDATE steps SET due_at = 1");
	auto_step struct step successor = take(usual("b", POOL_VM));
	assert_int_equal(successor.id, stalled.id);
	assert_int_equal(READ(step_is_lost(db, &stalled, &test_error)), 1);
	assert_int_equal(WRITE(step_renew(db, &stalled, HOUR_MS, &test_error)), 0);
	assert_int_equal(commit(&stalled), -1);
	assert_int_equal(test_error.kind, ERR_CONFLICT);
	assert_int_equal(commit(&successor), 0);
	assert_int_equal(number_from("SELECT COUNT(*) FROM events WHERE type = 'step.done'"), 1);
}

static void an_earlier_generation_cannot_commit(void **state)
{
	add((struct step_draft){.review = review_of(1, 1), .generation = 1, .pool = POOL_VM});
	auto_step struct step step = take(usual("a", POOL_VM));
	execute("UPDATE reviews SET generation = 2");
	assert_int_equal(commit(&step), -1);
	execute("UPDATE reviews SET generation = 1");
	assert_int_equal(commit(&step), 0);
}

static void a_review_posts_one_at_a_time_and_its_events_keep_their_order(void **state)
{
	int64_t review = review_of(1, 1);
	add((struct step_draft){
		.review = review, .name = STEP_EVENT, .subject = "first", .delay_ms = HOUR_MS});
	add((struct step_draft){.review = review, .name = STEP_EVENT, .subject = "second"});
	assert_int_equal(next_review(usual("a", POOL_FORGE)), 0);

	add((struct step_draft){.review = review, .name = "publish"});
	add((struct step_draft){.review = review, .pool = POOL_VM});
	auto_step struct step publishing = take(usual("a", POOL_FORGE));
	assert_string_equal(publishing.name, "publish");
	execute("UPDATE steps SET due_at = 1 WHERE subject = 'first'");
	assert_int_equal(next_review(usual("b", POOL_FORGE)), 0);
	assert_int_equal(next_review(usual("b", POOL_VM)), review);

	assert_int_equal(commit(&publishing), 0);
	auto_step struct step event = take(usual("b", POOL_FORGE));
	assert_string_equal(event.subject, "first");
}

static void repositories_take_turns_and_catching_up_goes_last(void **state)
{
	int64_t missed = review_of(3, 1), busy[3];
	add((struct step_draft){.review = missed, .pool = POOL_VM, .priority = PRIORITY_CATCH_UP});
	for (int i = 0; i < 3; i++) {
		busy[i] = review_of(1, i + 1);
		add((struct step_draft){.review = busy[i], .pool = POOL_VM});
	}
	int64_t quiet = review_of(2, 1);
	add((struct step_draft){.review = quiet, .pool = POOL_VM});
	int64_t expected[] = {busy[0], quiet, busy[1], busy[2], missed, 0};
	for (size_t i = 0; i < COUNT_OF(expected); i++)
		assert_int_equal(next_review(usual("a", POOL_VM)), expected[i]);
}

static void a_newcomer_waits_one_turn_and_a_scan_under_way_none(void **state)
{
	int64_t busy[6];
	for (int i = 0; i < 6; i++) {
		busy[i] = review_of(1, i + 1);
		add((struct step_draft){.review = busy[i], .pool = POOL_GIT});
	}
	for (int i = 0; i < 3; i++)
		assert_int_equal(next_review(usual("a", POOL_GIT)), busy[i]);
	add((struct step_draft){.review = busy[0], .pool = POOL_GIT, .continues = true});
	int64_t newcomer = review_of(2, 1);
	for (int i = 0; i < 3; i++)
		add((struct step_draft){.review = newcomer, .pool = POOL_GIT});
	int64_t expected[] = {busy[0], newcomer, busy[3], newcomer, busy[4], newcomer, busy[5]};
	for (size_t i = 0; i < COUNT_OF(expected); i++)
		assert_int_equal(next_review(usual("a", POOL_GIT)), expected[i]);
}

static void one_repository_cannot_take_every_slot(void **state)
{
	add((struct step_draft){.review = review_of(1, 1), .pool = POOL_GIT});
	add((struct step_draft){.review = review_of(1, 2), .pool = POOL_GIT});
	struct claim claim = usual("a", POOL_GIT);
	claim.per_repository = 1;
	assert_int_not_equal(next_review(claim), 0);
	assert_int_equal(next_review(claim), 0);
	claim.node = "b";
	assert_int_not_equal(next_review(claim), 0);
}

static void a_scans_agents_start_together(void **state)
{
	int64_t reviews[] = {review_of(1, 1), review_of(1, 2), review_of(2, 1)};
	for (size_t i = 0; i < 2 * COUNT_OF(reviews); i++)
		add((struct step_draft){
			.review = reviews[i / 2], .pool = POOL_VM, .shares_turn = true});
	const size_t expected[] = {0, 0, 2, 2, 1, 1};
	for (size_t i = 0; i < COUNT_OF(expected); i++)
		assert_int_equal(next_review(usual("a", POOL_VM)), reviews[expected[i]]);
}

static void express_slots_take_short_steps_of_any_repository(void **state)
{
	int64_t reviews[] = {review_of(1, 1), review_of(1, 2), review_of(1, 3), review_of(1, 4),
			     review_of(2, 1)};
	for (size_t i = 0; i < COUNT_OF(reviews); i++)
		add((struct step_draft){.review = reviews[i], .pool = POOL_VM, .is_short = i >= 2});
	struct claim express = usual("a", POOL_VM);
	express.only_short = true;
	express.per_repository = 1;
	assert_int_equal(next_review(usual("a", POOL_VM)), reviews[0]);
	assert_int_equal(next_review(express), reviews[4]);
	assert_int_equal(next_review(express), reviews[2]);
	assert_int_equal(next_review(express), 0);
	assert_int_equal(next_review(usual("a", POOL_VM)), reviews[1]);
}

static void findings_are_tallied_from_the_ledger(void **state)
{
	auto_json json_t *ledger = json_pack(
		"{s[{ss}{ssss}{ssss}{ssssss}{ssss}]}", "findings", "rule", "a/b", "rule", "a/b",
		"message", "\"dismissal.by\": me", "rule", "a/b", "gone_in", "abc", "rule", "a/b",
		"gone_in", "abc", "dismissal.by", "me", "rule", "c/d", "gone_in", "abc");
	int64_t review = review_of(1, 1);
	for (int again = 0; again < 2; again++)
		WRITE(review_save_ledger(db, review, ledger, &test_error));
	auto_json json_t *rows = NULL;
	READ(fates_by_rule(&rows, db, &(struct review_filter){.limit = 9}, &test_error));
	auto_json json_t *expected =
		json_pack("[{sssisisi}{sssisisi}]", "rule", "a/b", "open", 2, "fixed", 1,
			  "dismissed", 1, "rule", "c/d", "open", 0, "fixed", 1, "dismissed", 0);
	assert_true(json_equal(rows, expected));
}

static void registry_charges_add_up_for_each_review(void **state)
{
	auto_json json_t *charges =
		json_pack("[{sssi}{sssi}{sssi}]", "path", "/a", "asked_bytes", 9, "path", "/a",
			  "missed_bytes", 9, "path", "/a", "asked_bytes", 2);
	int64_t review = review_of(1, 1), other = review_of(1, 2);
	json_each (charge, charges) {
		WRITE(registry_paths_charge(db, review, charge, &test_error));
		WRITE(registry_paths_charge(db, other, charge, &test_error));
	}
	WRITE(registry_paths_forget(db, other, &test_error));
	auto_json json_t *rows = NULL;
	READ(registry_paths_load(&rows, db, review, &test_error));
	auto_json json_t *expected =
		json_pack("[{sssisi}]", "path", "/a", "asked_bytes", 11, "missed_bytes", 9);
	assert_true(json_equal(rows, expected));
	assert_int_equal(number_from("SELECT COUNT(*) FROM registry_paths"), 1);
}

static void slow_agents_leave_slots_for_the_quick(void **state)
{
	static const char *const agents[] = {"behavior", "a-linter", "behavior", "security"};
	int64_t reviews[COUNT_OF(agents)];
	for (size_t i = 0; i < COUNT_OF(agents); i++) {
		reviews[i] = review_of(1, (int64_t)i + 1);
		add((struct step_draft){.review = reviews[i],
					.name = "agent",
					.subject = agents[i],
					.pool = POOL_VM});
	}
	auto_free char *quick = admission_quick_agents();
	struct claim claim = usual("a", POOL_VM);
	claim.quick_agents = quick;
	claim.max_slow = 2;
	assert_int_equal(next_review(claim), reviews[0]);
	assert_int_equal(next_review(claim), reviews[1]);
	assert_int_equal(next_review(claim), reviews[3]);
	assert_int_equal(next_review(claim), 0);
	claim.node = "b";
	assert_int_equal(next_review(claim), reviews[2]);
}

static void pinned_code_goes_only_to_its_nodes(void **state)
{
	int64_t pinned = review_of(1, 1);
	execute("UPDATE reviews SET label = 'bank'");
	int64_t ordinary = review_of(2, 1);
	add((struct step_draft){.review = pinned, .pool = POOL_GIT});
	struct claim dedicated = usual("b", POOL_GIT), other = usual("c", POOL_GIT);
	dedicated.labels = ",big,bank,";
	other.labels = ",,banking,";
	assert_int_equal(next_review(usual("a", POOL_GIT)), 0);
	assert_int_equal(next_review(other), 0);
	assert_int_equal(next_review(dedicated), pinned);

	add((struct step_draft){.review = ordinary, .pool = POOL_GIT});
	assert_int_equal(next_review(dedicated), 0);
	assert_int_equal(next_review(other), ordinary);
}

static void a_preference_lasts_while_its_node_is_in_service(void **state)
{
	static const char *const endings[] = {"UPDATE nodes SET alive_until = 1",
					      "UPDATE nodes SET draining = 1",
					      "UPDATE steps SET preferred_until = 1"};
	struct step_draft draft = {.review = review_of(1, 1),
				   .pool = POOL_VM,
				   .preferred_node = "a",
				   .preference_ms = HOUR_MS};
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		execute("DELETE FROM nodes");
		WRITE(node_register(db, "a", NULL, HOUR_MS, &test_error));
		add(draft);
		assert_int_equal(next_review(usual("b", POOL_VM)), 0);
		execute(endings[i]);
		assert_int_equal(next_review(usual("b", POOL_VM)), draft.review);
	}
	add(draft);
	assert_int_equal(next_review(usual("a", POOL_VM)), draft.review);
}

#define RACED_REVIEWS 5
#define RACED_STEPS 100
static atomic_int finished, posting[RACED_REVIEWS + 1], faults;

static void *race(void *node)
{
	struct claim claim = usual(node, POOL_FORGE);
	auto_error struct error err = {0};
	while (finished < RACED_STEPS && !faults) {
		auto_step struct step step = {0};
		int claimed = STORE_WRITE(test_store, &err, step_claim(&step, db, &claim, &err));
		if (claimed > 0) {
			faults += posting[step.review]++;
			usleep(1000);
			posting[step.review]--;
			claimed = STORE_WRITE(test_store, &err,
					      step_hold(db, &step, &err) < 0
						      ? -1
						      : step_complete(db, &step, NULL, &err));
			finished++;
		}
		faults += claimed < 0;
	}
	return NULL;
}

static void racing_nodes_claim_each_step_once(void **state)
{
	for (int i = 0; i < RACED_STEPS; i++)
		add((struct step_draft){
			.review = review_of(i % RACED_REVIEWS / 2, i % RACED_REVIEWS + 1)});
	static char *const nodes[] = {"a", "b", "c", "d"};
	pthread_t threads[COUNT_OF(nodes)];
	for (size_t i = 0; i < COUNT_OF(nodes); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, race, nodes[i]), 0);
	for (size_t i = 0; i < COUNT_OF(nodes); i++)
		pthread_join(threads[i], NULL);
	assert_int_equal(faults, 0);
	assert_int_equal(
		number_from("SELECT COUNT(*) FROM steps WHERE state = 'done' AND fence = 1"),
		RACED_STEPS);
}

static void assert_slots(const struct settings *settings, const struct machine *machine,
			 int64_t shared, int64_t express, int64_t slow)
{
	struct vm_slots slots = admission_vm_slots(settings, machine);
	assert_int_equal(slots.shared, shared);
	assert_int_equal(slots.express, express);
	assert_int_equal(slots.slow, slow);
}

static void vms_are_admitted_by_cores_and_memory(void **state)
{
	struct settings *settings = &(struct settings){.sandbox = {.cpus = 2, .memory_mib = 1024}};
	struct machine roomy = {16, (int64_t)64 << 30}, tight = {16, (int64_t)5 << 29},
		       full = {16, 0};
	assert_slots(settings, &roomy, 8, 4, 4);
	assert_slots(settings, &tight, 1, 1, 1);
	assert_slots(settings, &full, 1, 0, 1);
	settings->node.max_vms = 12;
	assert_slots(settings, &roomy, 8, 4, 6);
	settings->node.max_vms = 4;
	assert_slots(settings, &roomy, 2, 2, 1);
	auto_json json_t *node = json_pack("{si}", "reserved_vms", 0);
	settings->node.json = node;
	assert_slots(settings, &roomy, 4, 0, 4);
	settings->node.max_vms = 1;
	assert_slots(settings, &roomy, 1, 0, 1);

	struct machine here = machine_measure();
	assert_true(here.cores > 0 && here.free_bytes > 0 && here.free_bytes < INT64_MAX);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, store_setup, store_teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_stalled_owner_cannot_commit_or_renew),
		TEST(an_earlier_generation_cannot_commit),
		TEST(a_review_posts_one_at_a_time_and_its_events_keep_their_order),
		TEST(repositories_take_turns_and_catching_up_goes_last),
		TEST(a_newcomer_waits_one_turn_and_a_scan_under_way_none),
		TEST(one_repository_cannot_take_every_slot),
		TEST(a_scans_agents_start_together),
		TEST(express_slots_take_short_steps_of_any_repository),
		TEST(findings_are_tallied_from_the_ledger),
		TEST(registry_charges_add_up_for_each_review),
		TEST(slow_agents_leave_slots_for_the_quick),
		TEST(pinned_code_goes_only_to_its_nodes),
		TEST(a_preference_lasts_while_its_node_is_in_service),
		TEST(racing_nodes_claim_each_step_once),
		cmocka_unit_test(vms_are_admitted_by_cores_and_memory),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
