import { render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { late } from "./late";

const Greeting = ({ name }: { name: string }) => <p>Hello, {name}</p>;

test("a late part loads when it is first drawn, and has no placeholder the second time", async () => {
  const load = vi.fn(async () => Greeting);
  const Late = late(load, <p>Room</p>);
  expect(load).not.toHaveBeenCalled();

  const first = render(<Late name="Ada" />);
  expect(first.container.textContent).toBe("Room");
  await screen.findByText("Hello, Ada");
  first.unmount();

  expect(render(<Late name="Bo" />).container.textContent).toBe("Hello, Bo");
  expect(load).toHaveBeenCalledOnce();
});

test("a part that can't be loaded says why, and is tried again when it is next drawn", async () => {
  const Late = late(vi.fn(async () => Greeting).mockRejectedValueOnce(new Error("No such file")));
  const first = render(<Late name="Ada" />);
  expect((await screen.findByRole("alert")).textContent).toContain("No such file");
  first.unmount();

  render(<Late name="Ada" />);
  await screen.findByText("Hello, Ada");
});
