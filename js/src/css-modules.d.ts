declare module "*.module.css" {
  const classes: Record<string, string>;
  export default classes;
}

declare module "*/assist.css" {
  const text: string;
  export default text;
}

declare module "*/compare.css" {
  const text: string;
  export default text;
}

declare module "*/evidence.css" {
  const text: string;
  export default text;
}

declare module "*/findings.css" {
  const text: string;
  export default text;
}

declare module "*/marks.css" {
  const text: string;
  export default text;
}

declare module "*/notebooks.css" {
  const text: string;
  export default text;
}

declare module "*/restore.css" {
  const text: string;
  export default text;
}

declare module "*/states.css" {
  const text: string;
  export default text;
}
