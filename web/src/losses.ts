// Where the tracer lost events.
import { HISTOGRAM, over, type Annotation } from "./protocol";
import { annotations } from "./sections";
import { Query, status, view, whole } from "./state";
import type { Range } from "./time";

const everywhere = new Query<Annotation[]>(),
  near = new Query<Annotation[]>();

const fetched = (query: Query<Annotation[]>, range: Range, columns: number): Annotation[] =>
  query.want([range, columns], () => annotations(HISTOGRAM, "Lost events", over(range, columns))) ??
  [];

export const losses = {
  inTrace: (columns: number): Annotation[] =>
    status.hasTable ? fetched(everywhere, whole(), columns) : [],
  inView: (columns: number): Annotation[] =>
    everywhere.value?.length ? fetched(near, view(), columns) : [],
};
