/* The two wire formats that name a destination: the TLS ClientHello and the DNS query. */
#include <string.h>

#include "base/alloc.h"
#include "base/wire/egress.h"

#define TLS_HANDSHAKE_RECORD 22
#define TLS_CLIENT_HELLO 1
#define TLS_VERSION_AND_RANDOM_BYTES 34
#define TLS_SERVER_NAME 0
#define TLS_ENCRYPTED_HELLO 0xfe0d
#define TLS_ENCRYPTED_NAME 0xffce

#define DNS_HEADER_BYTES 12
#define DNS_REPLY_OR_OPCODE 0xf800
#define DNS_RECURSION_DESIRED 0x0100
#define DNS_REPLY_FLAGS 0x8480
#define DNS_NO_SUCH_NAME 3
#define DNS_TYPE_A 1
#define DNS_CLASS_INTERNET 1
#define DNS_POINTER_TO_QUESTION 0xc00c
#define DNS_TTL_SECONDS 3600

/* Reading past the end yields zeroes and sets `failed`, which sticks. */
struct cursor {
	const uint8_t *next;
	size_t left;
	bool failed;
};

static struct cursor take(struct cursor *from, size_t len)
{
	if (from->failed || len > from->left) {
		*from = (struct cursor){.failed = true};
		return *from;
	}
	struct cursor part = {.next = from->next, .left = len};
	from->next += len;
	from->left -= len;
	return part;
}

static uint32_t take_number(struct cursor *from, size_t bytes)
{
	struct cursor part = take(from, bytes);
	uint32_t value = 0;
	for (size_t i = 0; i < part.left; i++)
		value = value << 8 | part.next[i];
	return value;
}

static struct cursor take_counted(struct cursor *from, size_t length_bytes)
{
	return take(from, take_number(from, length_bytes));
}

static const char malformed_hello[] = "not a TLS ClientHello";

static const char *read_server_name(char **name, struct cursor extension)
{
	struct cursor list = take_counted(&extension, 2);
	uint32_t type = take_number(&list, 1);
	struct cursor text = take_counted(&list, 2);
	if (*name || extension.left || list.left || type != 0 || !text.left ||
	    memchr(text.next, 0, text.left))
		return malformed_hello;
	*name = xmemdup(text.next, text.left);
	return NULL;
}

/* Whatever the server might read differently from us, such as a second name, is refused. */
static const char *read_hello(char **name, struct cursor hello)
{
	take(&hello, TLS_VERSION_AND_RANDOM_BYTES);
	take_counted(&hello, 1); /* session */
	take_counted(&hello, 2); /* ciphers */
	take_counted(&hello, 1); /* compression */
	struct cursor extensions = hello.left ? take_counted(&hello, 2) : hello;
	const char *refusal = hello.failed || hello.left ? malformed_hello : NULL;
	while (!refusal && extensions.left) {
		uint32_t type = take_number(&extensions, 2);
		struct cursor extension = take_counted(&extensions, 2);
		if (extension.failed)
			refusal = malformed_hello;
		else if (type == TLS_SERVER_NAME)
			refusal = read_server_name(name, extension);
		else if (type == TLS_ENCRYPTED_HELLO || type == TLS_ENCRYPTED_NAME)
			refusal = "an encrypted ClientHello hides the name";
	}
	return refusal;
}

/* Joins records until they hold the first message. Returns false when the input ends before. */
static bool read_records(struct egress_verdict *verdict, struct cursor input)
{
	auto_buf struct buf joined = BUF_INIT(input.left);
	verdict->refusal = malformed_hello;
	while (input.left) {
		if (take_number(&input, 1) != TLS_HANDSHAKE_RECORD)
			return true;
		take(&input, 2);
		struct cursor record = take_counted(&input, 2);
		if (record.failed)
			break;
		if (!record.left)
			return true;
		buf_add(&joined, record.next, record.left);

		struct cursor messages = {.next = (const uint8_t *)joined.data, .left = joined.len};
		if (take_number(&messages, 1) != TLS_CLIENT_HELLO)
			return true;
		struct cursor hello = take_counted(&messages, 3);
		if (hello.failed)
			continue;
		if (!messages.left)
			verdict->refusal = read_hello(&verdict->name, hello);
		return true;
	}
	return false;
}

bool egress_judge_hello(struct egress_verdict *verdict, const json_t *policy,
			const struct egress_opening *opening, const void *data, size_t len)
{
	if (!read_records(verdict, (struct cursor){.next = data,
						   .left = MIN_OF(len, EGRESS_MAX_HELLO_BYTES)}))
		return len >= EGRESS_MAX_HELLO_BYTES;
	if (!verdict->refusal)
		egress_judge_name(verdict, policy, opening);
	return true;
}

static char *read_question_name(struct cursor *query)
{
	auto_buf struct buf name = BUF_INIT(255);
	for (struct cursor label; (label = take_counted(query, 1)).left;) {
		if (label.left > 63 || memchr(label.next, '.', label.left) ||
		    memchr(label.next, 0, label.left))
			return NULL;
		buf_add_text(&name, name.len ? "." : "");
		for (size_t i = 0; i < label.left; i++)
			buf_add_char(&name, (char)(label.next[i] >= 'A' && label.next[i] <= 'Z'
							   ? label.next[i] + 'a' - 'A'
							   : label.next[i]));
	}
	return name.overflowed ? NULL : buf_detach(&name);
}

static void add_words(struct buf *reply, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buf_add(reply, (uint8_t[]){(uint8_t)(words[i] >> 8), (uint8_t)words[i]}, 2);
}

void egress_judge_query(struct egress_verdict *verdict, const json_t *policy, const void *query,
			size_t len, struct buf *reply)
{
	struct cursor input = {.next = query, .left = len};
	uint32_t id = take_number(&input, 2);
	uint32_t flags = take_number(&input, 2);
	uint32_t questions = take_number(&input, 2);
	take(&input, 6);
	auto_free char *name = read_question_name(&input);
	uint32_t type = take_number(&input, 2);
	uint32_t class = take_number(&input, 2);
	if (input.failed || !name || questions != 1 || flags & DNS_REPLY_OR_OPCODE) {
		verdict->refusal = "not a DNS query";
		return;
	}

	uint32_t address = egress_address(policy, name);
	bool answered = address && type == DNS_TYPE_A && class == DNS_CLASS_INTERNET;
	verdict->name = STEAL(name);
	verdict->refusal = address ? NULL : "the name is not granted";

	const uint32_t header[] = {
		id,
		DNS_REPLY_FLAGS | (flags & DNS_RECURSION_DESIRED) | (address ? 0 : DNS_NO_SUCH_NAME),
		1,
		answered,
		0,
		0};
	add_words(reply, header, COUNT_OF(header));
	buf_add(reply, (const char *)query + DNS_HEADER_BYTES, len - input.left - DNS_HEADER_BYTES);
	if (answered) {
		const uint32_t answer[] = {DNS_POINTER_TO_QUESTION, DNS_TYPE_A,
					   DNS_CLASS_INTERNET,      0,
					   DNS_TTL_SECONDS,         sizeof(address)};
		add_words(reply, answer, COUNT_OF(answer));
		buf_add(reply, &address, sizeof(address));
	}
}
