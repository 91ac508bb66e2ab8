/* What a request wrote to a model's field is untrusted when it is read back. */
#pragma once
#include "agents/security/dataflow/flows.h"

struct stored {
	struct map writes;  /* a model's name -> its struct field_write */
	struct map wanted;  /* models that changed code reads into a sink, or writes */
	struct map hashing; /* whether a model hashes its own passwords */
	strings files;      /* those that were analysed for the other half */
	strings written_in; /* those whose analysis met a write that opens a flow */
	struct arena arena;
};

/* For each hit. True if it was a write, which is no flow. */
bool stored_note(struct stored *stored, struct flows *flows, const struct hit *hit);
/* Fills `files` with those that may write what the change reads, or read what it writes. */
MUST_CHECK int stored_find_files(struct stored *stored, struct project *project, struct error *err);
/* Opens the flows from a field that a request writes. */
void stored_open(struct stored *stored, struct flows *flows);
void stored_release(struct stored *stored);
