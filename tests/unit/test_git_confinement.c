/* What the git worker can reach at each stage, tried from inside the code that confines it. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/process/confine.h"
#include "base/text.h"
#include "git/worker/transport.h"
#include "tests/unit/unit.h"

/* A confined child cannot report through cmocka; its exit status is the line that failed. */
#define EXPECT(condition)                \
	do {                             \
		if (!(condition))        \
			_exit(__LINE__); \
	} while (0)
#define REFUSED(call, code) EXPECT((call) < 0 && errno == (code))

DEFINE_CLEANUP(git_repository *, git_repository_free)

static char folder[] = "/tmp/bulkhead-git-confinement-XXXXXX";
static struct error err;
static git_oid commit;
static struct sockaddr_in forge;
static pid_t test_process;
static bool saw_the_fetch;

static void try_what_no_stage_may(void)
{
	REFUSED(open("vault.key", O_RDONLY), EACCES);
	REFUSED(open("vault.key", O_WRONLY), EACCES);
	REFUSED(open("other/HEAD", O_RDONLY), EACCES);
	REFUSED(open("new", O_WRONLY | O_CREAT, 0600), EACCES);
	REFUSED(execl("/bin/false", "false", NULL), EPERM);
	REFUSED(syscall(SYS_fork), EPERM);
	REFUSED(kill(test_process, 0), EPERM);
	REFUSED(socket(AF_UNIX, SOCK_STREAM, 0), EPERM);
	REFUSED(symlink("../vault.key", "mirror/link"), EPERM);
	REFUSED(chmod("vault.key", 0600), EPERM);
}

static void try_while_reading(void)
{
	try_what_no_stage_may();
	EXPECT(open("mirror/HEAD", O_RDONLY) >= 0);
	REFUSED(open("mirror/HEAD", O_WRONLY), EACCES);
	REFUSED(open("mirror/objects/new", O_WRONLY | O_CREAT, 0600), EACCES);
	REFUSED(unlink("mirror/HEAD"), EPERM);
	REFUSED(socket(AF_INET, SOCK_STREAM, 0), EPERM);
}

/* The linker puts this in transport_init's place, which the worker calls as its fetch begins. */
__typeof__(transport_init) try_while_fetching __asm__("__wrap_transport_init");
__typeof__(transport_init) real_transport_init __asm__("__real_transport_init");

int try_while_fetching(struct transport *transport, const json_t *remote, const char *token,
		       int64_t byte_limit, struct error *failure)
{
	try_what_no_stage_may();
	EXPECT(open("mirror/new", O_WRONLY | O_CREAT, 0600) >= 0 && unlink("mirror/new") == 0);
	REFUSED(rename("vault.key", "mirror/key"), EACCES);
	auto_close int fd = socket(AF_INET, SOCK_STREAM, 0);
	EXPECT(connect(fd, (struct sockaddr *)&forge, sizeof(forge)) == 0);
	saw_the_fetch = true;
	return real_transport_init(transport, remote, token, byte_limit, failure);
}

/* Both commits are pinned and present, so the forge need not answer. */
static void open_a_mirror(void)
{
	const char *id = git_oid_tostr_s(&commit);
	json_t *remote =
		json_pack("{so so ss ss ss ss}", "mirror", json_sprintf("%s/mirror", folder), "url",
			  json_sprintf("http://127.0.0.1:%d/repo.git", ntohs(forge.sin_port)),
			  "target_branch", "main", "head_ref", "refs/pull/1/head", "head_id", id,
			  "target_id", id);
	EXPECT(dup2(open("/dev/null", O_RDONLY), GIT_FD_TOKEN) == GIT_FD_TOKEN);
	EXPECT(mirror_open(&(struct worker){0}, remote, &err) == 0 && saw_the_fetch);
	try_while_reading();
	mirror_mark_damaged(remote);
	EXPECT(access("mirror/marks/damaged", F_OK) == 0);
}

static void open_a_local_repository(void)
{
	const char *id = git_oid_tostr_s(&commit);
	json_t *local = json_pack("{ss ss}", "path", hex_encode("mirror", strlen("mirror")), "head",
				  hex_encode(id, strlen(id)));
	EXPECT(local_open(&(struct worker){.all = true}, local, &err) == 0);
	try_while_reading();
}

static void in_a_worker(void (*body)(void))
{
	if (!confine_landlock_abi() && !getenv("CI")) {
		print_message("NOT TESTED: needs Landlock\n");
		skip();
	}
	auto_close int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t len = sizeof(forge);
	forge = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
	assert_int_equal(bind(listener, (struct sockaddr *)&forge, len), 0);
	assert_int_equal(listen(listener, 1), 0);
	assert_int_equal(getsockname(listener, (struct sockaddr *)&forge, &len), 0);
	/* As the worker does, or libgit2 1.7 fails on a ~/.gitconfig that it may not open. */
	for (int level = GIT_CONFIG_LEVEL_PROGRAMDATA; level <= GIT_CONFIG_LEVEL_GLOBAL; level++)
		git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
	test_process = getpid();
	pid_t child = fork();
	if (child == 0) {
		body();
		_exit(0);
	}
	int status = 0;
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status));
	if (WEXITSTATUS(status))
		fail_msg("line %d failed in the worker", WEXITSTATUS(status));
}

static void a_mirror_is_writable_only_during_its_fetch(void **state)
{
	in_a_worker(open_a_mirror);
}

static void a_local_repository_is_only_read(void **state)
{
	in_a_worker(open_a_local_repository);
}

static int make_repository(const char *path)
{
	static const char text[] = "tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n"
				   "author A <a@example.org> 0 +0000\n"
				   "committer A <a@example.org> 0 +0000\n\nEmpty\n";
	CLEANUP(git_repository_free) git_repository *repository = NULL;
	CLEANUP(git_odb_free) git_odb *objects = NULL;
	if (git_repository_init(&repository, path, true) < 0 ||
	    git_repository_odb(&objects, repository) < 0)
		return -1;
	return git_odb_write(&commit, objects, text, strlen(text), GIT_OBJECT_COMMIT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mirror_is_writable_only_during_its_fetch),
		cmocka_unit_test(a_local_repository_is_only_read),
	};
	if (!mkdtemp(folder) || chdir(folder) < 0 || git_libgit2_init() < 0 ||
	    make_repository("mirror") < 0 || make_repository("other") < 0 ||
	    file_replace("vault.key", "key", 3, 0600, &err) < 0)
		return 1;
	int failures = cmocka_run_group_tests(tests, NULL, NULL);
	git_libgit2_shutdown();
	return path_remove(folder, &err) < 0 ? 1 : failures;
}
