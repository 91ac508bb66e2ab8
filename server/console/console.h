/* The web console: static files, built into the program, that talk to the admin API. */
#pragma once
#include "server/http/server.h"

/* Fills the response and returns true if the request is for one of them. */
bool console_reply(const struct http_request *request, struct http_response *response);
