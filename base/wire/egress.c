#include "base/wire/egress.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define FIRST_ADDRESS 0x7f010001U /* 127.1.0.1 */
#define MAX_NAME_BYTES 253
#define MAX_LABEL_BYTES 63

bool egress_is_name(const char *name)
{
	if (!name || strlen(name) > MAX_NAME_BYTES)
		return false;
	for (;;) {
		size_t len = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");
		if (!len || len > MAX_LABEL_BYTES || name[0] == '-')
			return false;
		if (name[len] != '.')
			return !name[len] && name[0] >= 'a';
		name += len + 1;
	}
}

json_t *egress_for_guest(const json_t *policy)
{
	if (!policy)
		return NULL;
	const json_t *destinations = json_at(policy, "destinations");
	json_t *visible = json_array();
	for (size_t i = 0; i < json_array_size(destinations); i++) {
		const json_t *destination = json_array_get(destinations, i);
		json_array_append_new(visible, json_pack("{s:b, s:s, s:I, s:s}", "commands",
							 json_flag(destination, "commands"), "name",
							 json_text(destination, "name"), "port",
							 (json_int_t)json_int(destination, "port"),
							 "kind", json_text(destination, "kind")));
	}
	return json_pack("{s:o}", "destinations", visible);
}

enum egress_kind egress_destination_kind(const json_t *destination)
{
	return text_equal(json_text(destination, "kind"), "http") ? EGRESS_HTTP : EGRESS_TLS;
}

bool egress_is_for_commands(const json_t *destination)
{
	return egress_destination_kind(destination) == EGRESS_TLS ||
	       json_flag(destination, "commands");
}

uint32_t egress_address(const json_t *policy, const char *name)
{
	const json_t *destinations = json_at(policy, "destinations");
	for (uint32_t i = 0; egress_is_name(name) && i < json_array_size(destinations); i++)
		if (text_equal(json_text(json_array_get(destinations, i), "name"), name))
			return htonl(FIRST_ADDRESS + i);
	return 0;
}

void egress_verdict_release(struct egress_verdict *verdict)
{
	free(verdict->name);
	*verdict = (struct egress_verdict){0};
}

static const char *find_destination(const json_t **out, const json_t *policy,
				    const struct egress_opening *opening, const char *name)
{
	if (!name)
		return "no name was given";
	if (!egress_is_name(name))
		return "not a host name";
	uint32_t address = egress_address(policy, name);
	if (!address)
		return "the name is not granted";
	if (address != opening->address)
		return "the name is not the one connected to";

	const json_t *destinations = json_at(policy, "destinations");
	for (size_t i = 0; i < json_array_size(destinations); i++) {
		const json_t *destination = json_array_get(destinations, i);
		if (text_equal(json_text(destination, "name"), name) &&
		    json_int(destination, "port") == ntohs(opening->port) &&
		    egress_destination_kind(destination) == opening->kind) {
			*out = destination;
			return NULL;
		}
	}
	return "the port is not granted";
}

void egress_judge_name(struct egress_verdict *verdict, const json_t *policy,
		       const struct egress_opening *opening)
{
	for (char *c = verdict->name; c && *c; c++)
		if (*c >= 'A' && *c <= 'Z')
			*c += 'a' - 'A';
	verdict->refusal = find_destination(&verdict->destination, policy, opening, verdict->name);
}

json_t *egress_describe(const struct egress_opening *opening, const char *name, const char *refusal)
{
	const char *kind = opening->kind == EGRESS_DNS    ? "dns"
			   : opening->kind == EGRESS_TLS  ? "tls"
			   : opening->kind == EGRESS_HTTP ? "http"
			   : opening->kind == EGRESS_TCP  ? "tcp"
			   : opening->kind == EGRESS_UDP  ? "udp"
							  : NULL;
	auto_free char *shortened = name ? xformat("%.*s", MAX_NAME_BYTES, name) : NULL;
	auto_free char *shown = name ? text_printable(shortened) : NULL;
	json_t *fields = json_object();
	json_set_text(fields, "kind", kind);
	json_set_text(fields, "name", shown);
	json_set_int(fields, "port", ntohs(opening->port));
	json_set_flag(fields, "allowed", !refusal);
	if (refusal)
		json_set_text(fields, "reason", refusal);
	return fields;
}
