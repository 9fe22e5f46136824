import { fireEvent, render } from "@testing-library/react";
import { expect, test } from "vitest";
import { Output } from "./Output";

test("live output keeps the lines that the user has scrolled up to, until they return to its end", () => {
  const { container, rerender } = render(<Output text="1 2" isLive />);
  const box = container.querySelector(".output");
  Object.defineProperties(box, { scrollHeight: { value: 900 }, clientHeight: { value: 200 } });
  const scrollTo = (scrollTop) => fireEvent.scroll(box, { target: { scrollTop } });
  const show = (text) => {
    rerender(<Output text={text} isLive />);
    return box.textContent;
  };
  scrollTo(700);
  expect(show("2 3")).toBe("2 3");

  fireEvent.wheel(box, { deltaY: -50 });
  scrollTo(300);
  expect(show("2 3 4")).toBe("2 3 4");
  expect(show("3 4 5")).toBe("2 3 4");
  scrollTo(700);
  expect(box.textContent).toBe("3 4 5");
});
