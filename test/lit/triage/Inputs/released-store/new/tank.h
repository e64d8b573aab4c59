typedef struct tank tank;
tank *tank_new(void);
void tank_fill(tank *t, int litres, int price);
int tank_level(const tank *t);
int fee(int amount);
