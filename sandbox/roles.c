#include "sandbox/backend/local.h"
#include "sandbox/backend/vmm.h"
#include "sandbox/broker/broker.h"
#include "sandbox/toolchain/on_demand.h"

const struct role sandbox_roles[] = {
	{VMM_ROLE, vmm_main, false},
	{LOCAL_ROLE, local_main, false},
	{BROKER_ROLE, broker_main, true},
	{TOOLCHAIN_ROLE, toolchain_main, false},
	{NULL, NULL, false},
};
