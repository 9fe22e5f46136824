export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
