import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./kit/theme.css";
import "./kit/kit.css";
import "./locales";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { connect } from "./app/connect";
import { Boundary } from "./kit/Boundary";
import { report } from "./kit/toast";

// Left to the first layout, the font would come after a screen in another one.
report(document.fonts.load('1em "Inter Variable"'));

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <StrictMode>
      <Boundary>
        <App />
      </Boundary>
    </StrictMode>,
  );
}
report(connect());
