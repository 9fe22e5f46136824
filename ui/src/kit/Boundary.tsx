import { t } from "i18next";
import { Component, type ReactNode } from "react";
import { Button } from "./Button";
import { Callout } from "./Callout";

/** Keeps a part that can't be drawn from blanking the rest of the window. */
export class Boundary extends Component<{ children: ReactNode }, { cause?: string }> {
  state: { cause?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { cause: String(error) };
  }

  render() {
    if (this.state.cause === undefined) return this.props.children;
    return <NotShown cause={this.state.cause} />;
  }
}

export function NotShown({ cause }: { cause: string }) {
  return (
    <Callout failed text={t("This could not be shown ({{cause}}). Your chats and files are safe.", { cause })}>
      <Button onClick={() => location.reload()}>{t("Reload")}</Button>
    </Callout>
  );
}
