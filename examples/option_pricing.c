/* Prices European call options by Monte Carlo, and checks them against the Black-Scholes formula.
 *
 * Random numbers are lazy like any other array, so the paths are drawn inside the kernel that averages their payoffs,
 * and memory does not grow with their number.
 */
#include <math.h>
#include <stdlib.h>
#include <weft/weft.h>

enum { OPTIONS = 5 };
static const double strikes[OPTIONS] = {80, 90, 100, 110, 120};
static const double spot = 100, rate = 0.05, volatility = 0.2, years = 1;

static double normal_cdf(double x) { return erfc(-x / sqrt(2)) / 2; }

static double closed_form(double strike) {
    double spread = volatility * sqrt(years), d = (log(spot / strike) + rate * years) / spread + spread / 2;
    return spot * normal_cdf(d) - strike * exp(-rate * years) * normal_cdf(d - spread);
}

/* Writes the mean and the mean square of each option's discounted payoff. */
static weft_status simulate(int64_t paths, double means[OPTIONS], double squares[OPTIONS]) {
    weft_scope scope = weft_scope_begin();
    weft_random stream = {.seed = 1};
    weft_array *shock = weft_random_normal(&stream, WEFT_F32, WEFT_DIMS(paths));
    weft_array *drift = weft_scalar((rate - volatility * volatility / 2) * years);
    weft_array *growth = weft_exp(weft_add(drift, weft_mul(weft_scalar(volatility * sqrt(years)), shock)));
    weft_array *price = weft_mul(weft_scalar(spot), growth);

    const weft_array *averages[2 * OPTIONS];
    for (int i = 0; i < OPTIONS; i++) {
        weft_array *gain = weft_maximum(weft_sub(price, weft_scalar(strikes[i])), weft_scalar(0));
        weft_array *payoff = weft_mul(gain, weft_scalar(exp(-rate * years)));
        averages[i] = weft_mean(payoff, WEFT_ALL_AXES, false);
        averages[OPTIONS + i] = weft_mean(weft_square(payoff), WEFT_ALL_AXES, false);
    }

    /* Evaluated together, all the averages share one pass over the paths. */
    weft_status status = weft_eval_many(averages, sizeof averages / sizeof *averages);
    for (int i = 0; i < OPTIONS && status == WEFT_OK; i++) {
        status = weft_item_real(averages[i], &means[i]);
        if (status == WEFT_OK)
            status = weft_item_real(averages[OPTIONS + i], &squares[i]);
    }
    weft_scope_end(scope);
    return status;
}

int main(int argc, char **argv) {
    char *end = "";
    double paths = argc > 1 ? strtod(argv[1], &end) : 4e6;
    if (argc > 2 || *end || !(paths >= 1e3 && paths <= 1e11) || paths != floor(paths)) {
        fputs("usage: option_pricing [PATHS]\nPATHS is a whole number from 1000 to 1e11; 4e6 by default.\n", stderr);
        return EXIT_FAILURE;
    }
    double means[OPTIONS], squares[OPTIONS];
    if (simulate((int64_t)paths, means, squares) != WEFT_OK) {
        fprintf(stderr, "option_pricing: %s\n", weft_last_error());
        return EXIT_FAILURE;
    }

    printf("backend: %s\npaths: %.0f\n", weft_device_backend(weft_current_device()), paths);
    printf("strike  Monte Carlo  standard error  closed form\n");
    int misses = 0;
    for (int i = 0; i < OPTIONS; i++) {
        double exact = closed_form(strikes[i]), error = sqrt((squares[i] - means[i] * means[i]) / paths);
        printf("%6.0f  %11.4f  %14.4f  %11.4f\n", strikes[i], means[i], error, exact);
        misses += !(fabs(means[i] - exact) <= 4 * error);
    }
    if (misses)
        fprintf(stderr, "option_pricing: %d prices are over four standard errors from the closed form\n", misses);
    return misses ? EXIT_FAILURE : EXIT_SUCCESS;
}
