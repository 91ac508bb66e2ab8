/* A package registry, which a set-up may read and nothing may write to. Of a guest's request only
 * the path goes on, and what the change's own set-up may say in paths is bounded. */
#pragma once
#include "sandbox/broker/request.h"
#include "sandbox/broker/session.h"

/* Starts the count from what earlier pushes were charged: an array of {"path", "asked_bytes",
 * "missed_bytes"}, or NULL. Each new charge is sent as an event of that shape. */
void registry_recall(struct usage *usage, const json_t *charges);
/* For a request whose destination has been found. Records and answers it. */
void registry_serve(struct session *session, const struct request *request);
