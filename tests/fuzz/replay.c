/* Gives each named file to a target, without libFuzzer. */
#include "base/file.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		auto_error struct error err = {0};
		auto_buf struct buf input = BUF_INIT(MIB);
		REQUIRE(file_read(&input, argv[i], &err) == 0);
		LLVMFuzzerTestOneInput((const uint8_t *)buf_text(&input), input.len);
	}
	printf("%s: replayed %d inputs\n", argv[0], argc - 1);
	return argc > 1 ? 0 : 1;
}
