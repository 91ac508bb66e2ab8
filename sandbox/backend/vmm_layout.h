/* What every VMM finds around it, whoever confined it. */
#pragma once

/* A socket to the host, until the VMM itself starts. */
#define VMM_REPLY_FD 4
/* The VMM's own descriptors have consecutive numbers from here. */
#define VMM_FIRST_FD 5
#define VMM_EXCHANGE_DIR "/exchange"
#define VMM_API_SOCKET "api"
#define VMM_MAX_TASKS 160
/* A VMM that root starts runs as this plus a process id: a user that nothing else has. */
#define VMM_FIRST_USER 0x70000000U
