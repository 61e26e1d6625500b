// The events that the filter chooses, for the table, the overview and the marks on the rows.
import type { Lines } from "./protocol";
import { model, Query, state, status } from "./state";

export const chosen = new Query<{ parameters: object; size: number }>();

export const isFiltered = (): boolean => Boolean(state.events || state.filter || state.only);

/**
 * The parameters of the choice, once the server has indexed it. Calls that waited for the index
 * would take up the browser's few connections, and hold up the timeline.
 */
export function choice(): object | undefined {
  if (!status.hasTable) return undefined;
  const [kind, id] = state.only.split(":");
  const parameters = {
    events: state.events.split(/[\s,]+/).filter(Boolean),
    filter: state.filter,
    ...(id && { [kind]: [Number(id)] }),
  };
  chosen.want(parameters, async () => ({
    parameters,
    size: (await model<Lines>("table/events/lines", parameters)).size,
  }));
  return chosen.isCurrent ? chosen.value?.parameters : undefined;
}
