// The calls of the VS Code trace extension, in its order, through its own client library.
import assert from "node:assert/strict";
import { test } from "node:test";
import { QueryHelper } from "tsp-typescript-client/lib/models/query/query-helper";
import { HttpTspClient } from "tsp-typescript-client/lib/protocol/http-tsp-client";
import type { TspClientResponse } from "tsp-typescript-client/lib/protocol/tsp-client-response";
import { HISTOGRAM } from "../src/protocol";
import { Server, setting } from "./viewer";

const START = 1767370000_000000001n,
  END = START + 1_000_000n;
const fixtures = `${setting("FIXTURES")}/view`;

/** The client gives no model for a reply that it cannot parse. */
async function body<T>(call: Promise<TspClientResponse<T>>): Promise<T> {
  const response = await call,
    found = response.getModel();
  assert.ok(response.isOk() && found, response.getText());
  return found;
}

async function model<T>(
  call: Promise<TspClientResponse<{ model: T; status: string }>>,
): Promise<T> {
  const reply = await body(call);
  assert.equal(reply.status, "COMPLETED");
  return reply.model;
}

async function showTable(client: HttpTspClient, uuid: string, id: string): Promise<void> {
  const columns = await model(client.fetchTableColumns(uuid, id, QueryHelper.query()));
  const ids = columns.map((column) => column.id);
  const time = columns.findIndex(({ name }) => name === "Timestamp ns");
  const page = await model(client.fetchTableLines(uuid, id, QueryHelper.tableQuery(ids, 0, 200)));
  assert.deepEqual([page.lowIndex, page.columnIds, page.lines.length], [0, ids, page.size]);
  assert.equal(page.lines[0].cells[time].content, `${START}`);
  const found = await model(
    client.fetchTableLines(
      uuid,
      id,
      QueryHelper.timeQuery([START + 800_001n], { requested_table_count: 1 }),
    ),
  );
  assert.deepEqual(found.lines, [page.lines[found.lowIndex]]);
  assert.equal(found.lines[0].cells[time].content, `${START + 800_001n}`);
}

async function showGraph(client: HttpTspClient, uuid: string, id: string): Promise<void> {
  const whole = QueryHelper.timeRangeQuery(START, END, 800);
  const { entries } = await model(client.fetchTimeGraphTree(uuid, id, whole));
  assert.deepEqual([entries[0].parentId, entries[0].start, entries[0].end], [-1, START, END]);
  const { styles } = await model(client.fetchStyles(uuid, id, QueryHelper.query()));
  const query = QueryHelper.selectionTimeRangeQuery(
    START,
    END,
    800,
    entries.map((e) => e.id),
  );
  const { rows } = await model(client.fetchTimeGraphStates(uuid, id, query));
  const { annotations } = await model(client.fetchAnnotations(uuid, id, query));
  const arrows = await model(client.fetchTimeGraphArrows(uuid, id, whole));
  assert.equal(annotations["Lost events"].length, 1);
  assert.deepEqual(
    arrows.map((arrow) => arrow.start),
    id === "threads" ? [START + 700_000n] : [],
  );

  const drawn = rows.flatMap(({ entryId, states }) =>
    states.filter((state) => state.style).map((state) => ({ entryId, ...state })),
  );
  assert.ok(drawn.length);
  for (const { entryId, start, style } of drawn) {
    assert.match(styles[style?.parentKey ?? ""].values?.["background-color"], /^#[0-9a-f]{6}$/i);
    const tooltip = await model(
      client.fetchTimeGraphTooltip(uuid, id, QueryHelper.selectionTimeQuery([start], [entryId])),
    );
    assert.ok(tooltip.State);
  }
}

async function showChart(client: HttpTspClient, uuid: string, id: string): Promise<void> {
  const { entries } = await model(
    client.fetchXYTree(uuid, id, QueryHelper.timeRangeQuery(START, END)),
  );
  const ticked = entries.filter((entry) => entry.isDefault).map((entry) => entry.id);
  const { series } = await model(
    client.fetchXY(uuid, id, QueryHelper.selectionTimeRangeQuery(START, END, 333, ticked)),
  );
  assert.ok(ticked.length);
  assert.deepEqual(
    series.map(({ seriesId }) => seriesId),
    ticked,
  );
  for (const { xValues, yValues } of series) {
    assert.deepEqual([xValues?.[0], xValues?.length, yValues.length], [START, 333, 333]);
  }
  assert.ok(series.some(({ yValues }) => yValues.some((value) => value > 0)));
}

test("the extension opens a trace, shows every view and closes it", async (t) => {
  const server = await Server.start("--xml", `${fixtures}/clock.xml`);
  t.after(() => server.stop());
  const client = new HttpTspClient(`${server.url}tsp/api`);
  assert.equal((await body(client.checkHealth())).status, "UP");
  assert.equal((await body(client.fetchIdentifier())).productId, "sextant");
  assert.deepEqual(await body(client.fetchExperiments()), []);

  const opening = QueryHelper.query({ name: "handoff", uri: `${fixtures}/handoff.txt` });
  const trace = await body(client.openTrace(opening));
  assert.deepEqual([trace.start, trace.end, trace.nbEvents], [START, END, 28]);
  assert.equal((await body(client.openTrace(opening))).UUID, trace.UUID);

  const creating = QueryHelper.query({ name: "handoff", traces: [trace.UUID] });
  const { UUID, traces } = await body(client.createExperiment(creating));
  assert.deepEqual(traces, [trace]);
  assert.equal((await body(client.createExperiment(creating))).UUID, UUID);

  const outputs = await body(client.experimentOutputs(UUID)),
    ids = outputs.map(({ id }) => id);
  const experiment = await body(client.fetchExperiment(UUID));
  assert.deepEqual([experiment.indexingStatus, experiment.nbEvents], ["COMPLETED", 28]);
  for (const id of ["events", HISTOGRAM, "threads", "cpus", "usage", "xml0.gears", "xml0.rate"]) {
    assert.ok(ids.includes(id), id);
  }
  assert.deepEqual(await model(client.fetchMarkerSets(UUID)), []);
  for (const { id, type } of outputs) {
    await t.test(id, async () => {
      const { annotationCategories } = await model(client.fetchAnnotationsCategories(UUID, id));
      assert.ok(annotationCategories.includes("Lost events"));
      const show = type === "TABLE" ? showTable : type === "TIME_GRAPH" ? showGraph : showChart;
      await show(client, UUID, id);
    });
  }

  await body(client.deleteExperiment(UUID));
  await body(client.deleteTrace(trace.UUID));
  assert.deepEqual(await body(client.fetchExperiments()), []);
  assert.equal((await client.fetchTrace(trace.UUID)).getStatusCode(), 404);
});
