import { act, render } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { backend } from "../test/backend";
import { JobWatch, PAUSE_MS } from "./JobWatch";
import { useChanges } from "./store";

test("the changes are refreshed while a job runs and after its end, and then no more", async () => {
  vi.useFakeTimers();
  let ending = { type: "running" };
  backend({ job_list: () => [{ ending }], changes_list: () => ({ files: [] }) });
  render(<JobWatch chatId="c" />);
  const revisions = [];
  for (let round = 0; round < 6; round++) {
    if (round === 2) ending = { type: "stopped" };
    await act(() => vi.advanceTimersByTimeAsync(PAUSE_MS));
    revisions.push(useChanges.getState().revision);
  }
  expect(revisions).toEqual([1, 2, 3, 4, 4, 4]);
});
