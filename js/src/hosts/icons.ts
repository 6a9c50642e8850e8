import { LabIcon } from "@jupyterlab/ui-components";

export const chatIcon = new LabIcon({
  name: "paddock:chat",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24">
    <path class="jp-icon3" fill="#616161" fill-rule="evenodd" d="M4 3h16a2 2 0 0 1 2 2v11a2 2 0 0
      1-2 2H9l-5 4v-4a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zm2 4.6 2.9 2.9L6 13.4l1.3 1.3 4.2-4.2-4.2-4.2z
      M12.5 12.7v1.8H18v-1.8z"/>
  </svg>`,
});

export const variantIcon = new LabIcon({
  name: "paddock:variant",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24"><path
    class="jp-icon3" fill="#616161" d="M2 4h8v16H2zm2 2v12h4V6zm8-2h10v16H12zm4 4v3h-3v2h3v3h2v-3h3v-2h-3V8z" fill-rule="evenodd"/></svg>`,
});

export const checkIcon = new LabIcon({
  name: "paddock:check",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24">
    <path class="jp-icon3" fill="#616161" d="M3 4h18v2H3zm0 5h12v2H3zm0 5h6v2H3zm17.6-3.4L22 12
      l-7.5 7.5L10 15l1.4-1.4 3.1 3.1z"/>
  </svg>`,
});
