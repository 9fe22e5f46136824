import "../locales";
import { clearMocks } from "@tauri-apps/api/mocks";
import { cleanup } from "@testing-library/react";
import { afterEach, vi } from "vitest";
import { useApp } from "../app/store";
import { useChat } from "../chat/store";
import { useDrafts } from "../kit/drafts";
import { useHosts } from "../remote/store";

afterEach(() => {
  cleanup();
  clearMocks();
  vi.useRealTimers();
  useApp.setState(useApp.getInitialState());
  useDrafts.setState({}, true);
  useChat.setState(useChat.getInitialState());
  useHosts.setState(useHosts.getInitialState());
});
