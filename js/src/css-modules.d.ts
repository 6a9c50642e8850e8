declare module "*.module.css" {
  const classes: Record<string, string>;
  export default classes;
}

declare module "*/notebooks.css" {
  const text: string;
  export default text;
}
