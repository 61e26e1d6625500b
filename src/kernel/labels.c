/* Labels for the fields that LTTng records as plain numbers. */
#include "kernel/parts.h"
#include "model/kernel_labels.h"

/* The bits up to __GFP_ACCOUNT have kept their places since Linux 5.1. Higher ones vary by build.
 */
static struct sx_error *make_gfp_labels(struct sx_arena *arena, unsigned kernel,
					const struct sx_meaning **out)
{
	int64_t atomic = kernel < SX_KERNEL(6, 3) ? 0x200 : 0;
	int64_t quiet_nowait = kernel < SX_KERNEL(6, 8) ? 0 : 0x2000;
	/* Combinations come before their parts, as in the kernel's own text. */
	const struct sx_label flags[] = {
		{ "GFP_TRANSHUGE", 0x1c24ca },
		{ "GFP_TRANSHUGE_LIGHT", 0x1c20ca },
		{ "GFP_HIGHUSER_MOVABLE", 0x100cca },
		{ "GFP_HIGHUSER", 0x100cc2 },
		{ "GFP_USER", 0x100cc0 },
		{ "GFP_KERNEL_ACCOUNT", 0x400cc0 },
		{ "GFP_KERNEL", 0xcc0 },
		{ "GFP_NOFS", 0xc40 },
		{ "GFP_ATOMIC", 0x820 | atomic },
		{ "GFP_NOIO", 0xc00 },
		{ "GFP_NOWAIT", 0x800 | quiet_nowait },
		{ "GFP_DMA", 0x1 },
		{ "__GFP_HIGHMEM", 0x2 },
		{ "GFP_DMA32", 0x4 },
		{ "__GFP_HIGH", 0x20 },
		{ "__GFP_ATOMIC", atomic },
		{ "__GFP_IO", 0x40 },
		{ "__GFP_FS", 0x80 },
		{ "__GFP_NOWARN", 0x2000 },
		{ "__GFP_RETRY_MAYFAIL", 0x4000 },
		{ "__GFP_NOFAIL", 0x8000 },
		{ "__GFP_NORETRY", 0x10000 },
		{ "__GFP_COMP", 0x40000 },
		{ "__GFP_ZERO", 0x100 },
		{ "__GFP_NOMEMALLOC", 0x80000 },
		{ "__GFP_MEMALLOC", 0x20000 },
		{ "__GFP_HARDWALL", 0x100000 },
		{ "__GFP_THISNODE", 0x200000 },
		{ "__GFP_RECLAIMABLE", 0x10 },
		{ "__GFP_MOVABLE", 0x8 },
		{ "__GFP_ACCOUNT", 0x400000 },
		{ "__GFP_WRITE", 0x1000 },
		{ "__GFP_DIRECT_RECLAIM", 0x400 },
		{ "__GFP_KSWAPD_RECLAIM", 0x800 },
	};
	struct sx_meaning *meaning = SX_NEED(sx_arena_new(arena, struct sx_meaning, 1));
	struct sx_label *kept = SX_NEED(sx_arena_new(arena, struct sx_label, SX_COUNT(flags)));

	for (size_t i = 0; i < SX_COUNT(flags); i++)
		if (flags[i].low)
			kept[meaning->flag_count++] =
				(struct sx_label){ flags[i].name, flags[i].low, flags[i].low };
	meaning->flags = kept;
	*out = meaning;
	return NULL;
}

static void imply(struct sx_class *cls, const char *name, const struct sx_meaning *meaning)
{
	const struct sx_field *field = sx_payload_field(cls, name, SX_INT);

	if (field)
		cls->fields[field - cls->fields].implied = meaning;
}

struct sx_error *sx_view_imply_labels(struct sx_source *source)
{
	unsigned kernel = sx_source_kernel(source);
	const struct sx_meaning *gfp = NULL;

	if (kernel >= SX_KERNEL(5, 1))
		SX_TRY(make_gfp_labels(&source->arena, kernel, &gfp));
	sx_vec_each(cls, &source->classes) {
		const char *name = (*cls)->name;

		if (strstr(name, "softirq_"))
			imply(*cls, "vec", &sx_softirq_labels);
		else if (sx_starts_with(name, "kmem_"))
			imply(*cls, "gfp_flags", gfp);
		else if (kernel >= SX_KERNEL(4, 14) && !strcmp(name, "sched_switch"))
			imply(*cls, "prev_state", &sx_task_state_labels);
	}
	return NULL;
}
