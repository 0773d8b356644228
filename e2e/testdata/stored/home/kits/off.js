export const off = () => "on";
