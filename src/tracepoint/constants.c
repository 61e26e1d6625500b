/* The values of the names that a print fmt leaves unresolved. */
#include "tracepoint/btf.h"
#include "tracepoint/scan.h"

/*
 * Each row is a C enum: names count on from 0 or from the last "=VALUE". Most values are fixed by
 * the user-space interface or by a standard, or have held since Linux 3.0. A row with versions
 * holds from @since up to but not including @until, and not for a kernel of unknown version.
 */
static const struct {
	const char *prefix, *names;
	unsigned since, until;
} known[] = {
	{ "",
	  "HI_SOFTIRQ TIMER_SOFTIRQ NET_TX_SOFTIRQ NET_RX_SOFTIRQ BLOCK_SOFTIRQ IRQ_POLL_SOFTIRQ "
	  "BLOCK_IOPOLL_SOFTIRQ=5 TASKLET_SOFTIRQ SCHED_SOFTIRQ HRTIMER_SOFTIRQ RCU_SOFTIRQ" },
	{ "", "false true NULL=0" },
	{ "HRTIMER_MODE_", "ABS REL PINNED ABS_PINNED=2 REL_PINNED SOFT ABS_SOFT=4 REL_SOFT "
			   "ABS_PINNED_SOFT REL_PINNED_SOFT HARD ABS_HARD=8 REL_HARD "
			   "ABS_PINNED_HARD REL_PINNED_HARD" },
	{ "IOPRIO_CLASS_", "NONE RT BE IDLE INVALID=7" },
	{ "TCP_", "ESTABLISHED=1 SYN_SENT SYN_RECV FIN_WAIT1 FIN_WAIT2 TIME_WAIT CLOSE CLOSE_WAIT "
		  "LAST_ACK LISTEN CLOSING NEW_SYN_RECV" },
	{ "IPPROTO_", "IP ICMP IGMP TCP=6 UDP=17 DCCP=33 SCTP=132 UDPLITE=136 RAW=255 MPTCP=262" },
	{ "NETDEV_", "UP=1 DOWN REBOOT CHANGE REGISTER UNREGISTER CHANGEMTU CHANGEADDR" },
	{ "NETDEV_", "GOING_DOWN=9 CHANGENAME", SX_KERNEL(3, 0), SX_KERNEL(5, 0) },
	{ "NETDEV_", "PRE_CHANGEADDR=9 GOING_DOWN CHANGENAME", SX_KERNEL(5, 0), SX_KERNEL(7, 3) },
	{ "NL80211_BAND_", "2GHZ 5GHZ 60GHZ 6GHZ" },
	{ "L2TP_", "ENCAPTYPE_UDP ENCAPTYPE_IP PWTYPE_ETH_VLAN=4 PWTYPE_ETH PWTYPE_PPP=7 "
		   "PWTYPE_PPP_AC PWTYPE_IP=11" },
	{ "PM_QOS_", "ADD_REQ UPDATE_REQ REMOVE_REQ" },
	{ "MIGRATE_", "ASYNC SYNC_LIGHT SYNC" },
	{ "MR_", "COMPACTION MEMORY_FAILURE MEMORY_HOTPLUG SYSCALL MEMPOLICY_MBIND NUMA_MISPLACED "
		 "CMA" },
	{ "WB_REASON_",
	  "BACKGROUND TRY_TO_FREE_PAGES SYNC PERIODIC LAPTOP_TIMER FREE_MORE_MEM "
	  "FS_FREE_SPACE FORKER_THREAD",
	  SX_KERNEL(3, 2), SX_KERNEL(4, 10) },
	{ "VM_FAULT_", "OOM=1 SIGBUS=2 MAJOR=4 WRITE=8 HWPOISON=0x10 HWPOISON_LARGE=0x20 "
		       "SIGSEGV=0x40 NOPAGE=0x100 LOCKED=0x200 RETRY=0x400 FALLBACK=0x800 "
		       "DONE_COW=0x1000 NEEDDSYNC=0x2000 COMPLETED=0x4000" },
	{ "FAULT_FLAG_", "WRITE=1 MKWRITE=2 ALLOW_RETRY=4 RETRY_NOWAIT=8 KILLABLE=0x10 TRIED=0x20 "
			 "USER=0x40 REMOTE=0x80 INSTRUCTION=0x100 INTERRUPTIBLE=0x200" },
	{ "VMSCAN_THROTTLE_", "WRITEBACK ISOLATED NOPROGRESS CONGESTED" },
	{ "DEV_PM_QOS_", "RESUME_LATENCY=1" },
	{ "SND_SOC_DAPM_DIR_", "IN OUT" },
	{ "NVME_AER_", "ERROR SMART NOTICE CSS=6 VS" },
	{ "I_",
	  "NEW=1 SYNC=2 LRU_ISOLATING=4 DIRTY_SYNC=0x10 DIRTY_DATASYNC=0x20 DIRTY_PAGES=0x40 "
	  "WILL_FREE=0x80 FREEING=0x100 CLEAR=0x200 REFERENCED=0x400 LINKABLE=0x800 "
	  "DIRTY_TIME=0x1000 WB_SWITCH=0x2000 OVL_INUSE=0x4000 CREATING=0x8000 "
	  "DONTCACHE=0x10000 SYNC_QUEUED=0x20000 PINNING_NETFS_WB=0x40000",
	  SX_KERNEL(7, 2), SX_KERNEL(7, 3) },
	{ "SCSI_PROT_", "NORMAL READ_INSERT WRITE_STRIP READ_STRIP WRITE_INSERT READ_PASS "
			"WRITE_PASS" },
	{ "SAM_STAT_", "GOOD CHECK_CONDITION=2 CONDITION_MET=4 BUSY=8 INTERMEDIATE=0x10 "
		       "INTERMEDIATE_CONDITION_MET=0x14 RESERVATION_CONFLICT=0x18 "
		       "COMMAND_TERMINATED=0x22 TASK_SET_FULL=0x28 ACA_ACTIVE=0x30 "
		       "TASK_ABORTED=0x40" },
	{ "DID_",
	  "OK NO_CONNECT BUS_BUSY TIME_OUT BAD_TARGET ABORT PARITY ERROR RESET BAD_INTR "
	  "PASSTHROUGH SOFT_ERROR IMM_RETRY REQUEUE TRANSPORT_DISRUPTED TRANSPORT_FAILFAST" },
	{ "nvme_cmd_", "flush write read write_uncor=4 compare write_zeroes=8 dsm verify=0xc "
		       "resv_register resv_report resv_acquire=0x11 resv_release=0x15 "
		       "zone_mgmt_send=0x79 zone_mgmt_recv zone_append=0x7d" },
	{ "nvme_admin_", "delete_sq create_sq get_log_page delete_cq=4 create_cq identify "
			 "abort_cmd=8 set_features get_features async_event=0xc ns_mgmt "
			 "activate_fw=0x10 download_fw ns_attach=0x15 keep_alive=0x18 "
			 "directive_send directive_recv dbbuf=0x7c format_nvm=0x80 security_send "
			 "security_recv sanitize_nvm=0x84 get_lba_status=0x86" },
	{ "nvme_fabrics_", "type_property_set type_connect type_property_get=4 type_auth_send "
			   "type_auth_receive command=0x7f" },
};

static bool find_in_row(struct sx_span names, struct sx_span wanted, int64_t *out)
{
	for (uint64_t value = 0; names.size; value++) {
		struct sx_span name = sx_take_word(&names);

		if (sx_take_prefix(&names, "=")) {
			unsigned base = sx_take_prefix(&names, "0x") ? 16 : 10;

			sx_take_number(&names, base, &value);
		}
		if (name.size == wanted.size && !memcmp(name.data, wanted.data, name.size)) {
			*out = value;
			return true;
		}
	}
	return false;
}

static bool find_known(struct sx_span name, unsigned kernel, int64_t *out)
{
	for (size_t i = 0; i < SX_COUNT(known); i++) {
		size_t size = strlen(known[i].prefix);

		if (name.size > size && !memcmp(name.data, known[i].prefix, size) &&
		    (!known[i].since || (kernel >= known[i].since && kernel < known[i].until)) &&
		    find_in_row(sx_span_of(known[i].names), sx_span_from(name, size), out))
			return true;
	}
	return false;
}

/* The tick rate is a macro, so it is a number where one of the set's formats divides by it. */
static bool find_tick_rate(const struct sx_tracepoints *set, int64_t *out)
{
	static const char before[] = "(jiffies - REC->dirtied_when) / ";

	sx_vec_each(at, &set->formats) {
		struct sx_span text = (*at)->body;
		const uint8_t *found =
			sx_span_is((*at)->name, "writeback_single_inode") ?
				memmem(text.data, text.size, before, strlen(before)) :
				NULL;
		uint64_t rate;

		if (!found)
			continue;
		text = sx_span_from(text, found - text.data + strlen(before));
		if (!sx_take_number(&text, 10, &rate) || !rate || rate > 10000)
			return false;
		*out = rate;
		return true;
	}
	return false;
}

bool sx_format_constant(const struct sx_format *format, struct sx_span name, int64_t *out)
{
	struct sx_tracepoints *set = format->set;
	int32_t id = sx_pool_find(&set->defined_names, name);

	if (id >= 0)
		*out = set->defined_values.items[id];
	else if (sx_span_is(name, "HZ"))
		return find_tick_rate(set, out);
	return id >= 0 || sx_btf_enumerator(set, name, format->print_fmt, out) ||
	       find_known(name, sx_source_kernel(set->source), out);
}

struct sx_error *sx_tracepoints_define(struct sx_tracepoints *set, const char *name, int64_t value)
{
	SX_NEED(sx_vec_reserve(&set->defined_values, 1));

	int32_t id = sx_pool_add(&set->defined_names, sx_span_of(name));

	SX_NEED(id >= 0 && sx_vec_extend(&set->defined_values, id + 1));
	set->defined_values.items[id] = value;
	return NULL;
}
