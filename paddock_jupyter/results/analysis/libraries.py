"""What the common libraries do to their arguments. Whatever is not listed may change them."""

import re
import sys


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The same call gives the same result, apart from the cases below.
REPEATABLE_LIBRARIES = _words(
    """IPython altair bisect builtins cmath collections copy dataclasses datetime decimal enum
    fractions functools heapq itertools json math matplotlib numpy operator pandas patsy plotly
    polars pprint pyarrow random re scipy seaborn sklearn statistics statsmodels string textwrap
    tqdm typing warnings"""
)
# Their functions leave the arguments alone, apart from `CHANGES_FIRST_ARGUMENT`.
CAREFUL_LIBRARIES = (
    REPEATABLE_LIBRARIES
    | sys.stdlib_module_names
    | _words("bokeh duckdb geopandas httpx joblib networkx requests sqlalchemy sympy xarray yaml")
)
CHANGES_FIRST_ARGUMENT = _words(
    """at copyto delattr delitem fill_diagonal heapify heappop heappush heappushpop heapreplace iadd
    insort insort_left insort_right next place put put_along_axis putmask setattr setitem shuffle"""
)
# Folium draws with `marker.add_to(map)`.
METHODS_THAT_CHANGE_ARGUMENTS = _words("add_to shuffle")
# Functions and methods that change their first argument, by their dotted names.
CHANGES_FIRST_ARGUMENT_BY_PATH = re.compile(
    r"networkx\.(set|add|remove)_\w+|builtins\.(list|set|dict)\.(?!fromkeys)\w+"
)
# A dictionary of keywords may pass `inplace=True` to these.
TAKES_INPLACE = _words(
    """bfill clip drop drop_duplicates dropna eval ffill fillna interpolate mask query rename
    rename_axis replace reset_index set_index sort_index sort_values where"""
)
# NumPy's common functions that take `out` without its keyword, by the position of that argument.
POSITION_OF_OUT = {
    **dict.fromkeys(_words("abs ceil cos exp floor log log10 negative sin sqrt square"), 1),
    **dict.fromkeys(_words("add divide dot matmul maximum minimum multiply power subtract"), 2),
    "clip": 3,
}
CHANGED_KEYWORDS = _words("out ax cax file")
DEPENDS_ON_THE_WORLD = re.compile(
    r"now|utcnow|today|input|id|hash|fetch_\w+|load_dataset|empty(_like)?"
)

# Methods that leave their object as it is, unless they are given `inplace=True`.
READING_METHODS = _words(
    """abs add_prefix add_suffix agg aggregate alias align all any apply applymap area argmax argmin
    argsort as_ordered as_unordered asfreq assign astype autocorr bar barh between bfill box boxplot
    capitalize cast ceil choose clip collect combine combine_first compare conf_int contains
    convert_dtypes copy corr corrwith count cov cumcount cummax cummin cumprod cumsum date day_name
    decision_function decode density describe diagonal diff difference div divide dot drop
    drop_duplicates drop_nulls droplevel dropna duplicated encode end endswith eq equals eval ewm
    exists expanding explode extract extractall ffill fill_null fillna filter find findall finditer
    first flatten floor floordiv format fullmatch ge get glimpse glob group group_by groupby groups
    gt head hexbin hist idxmax idxmin index info interactive interpolate intersection
    inverse_transform item items iterdir iterrows itertuples join kde keys kurt last lazy le len
    line ljust lower lstrip lt map mask match max mean median melt memory_usage merge min mod mode
    month_name most_common mul multiply n_unique ne ngroup nlargest nonzero normalize notna notnull
    nsmallest nth null_count nunique ohlc over partition pct_change pie pipe pivot pivot_table plot
    pow prod properties quantile query radd rank ravel rdiv reindex remove_unused_categories rename
    rename_axis rename_categories reorder_levels repeat replace resample reset_index reshape rjust
    rolling round rsplit rstrip rsub sample scatter score search searchsorted select select_dtypes
    sem set_axis set_categories set_index shift show size skew slice sort_index sort_values span
    split splitlines squeeze stack start startswith std strftime strip sub sum summary swapaxes
    swaplevel symmetric_difference tail take title total_seconds trace transform transpose truediv
    tz_convert tz_localize union unique unpivot unstack upper value_counts values var view where xs
    zfill"""
)
READING_NAME = re.compile(
    r"(to|is|get|has|as|with|write)_\w+|is(?!ort)[a-z]+|to(list|bytes|array|dense)|savefig"
    r"|(predict|plot|show|print|display|describe|summar)\w*|json|mkdir|save|subn|weekday"
    r"|(f|t|wald)_test|cov_params"
    # Altair's methods give a new chart. They are spelt out, since `mark_late(df)` may change `df`.
    r"|mark_(arc|area|bar|boxplot|circle|error(band|bar)|geoshape|image|line|point|rect|rule|square"
    r"|text|tick|trail)|configure_(axis\w*|header|legend|mark|title|view)|resolve_(legend|scale)"
    r"|transform_((join)?aggregate|bin|calculate|density|filter|fold|loess|regression|window)"
    r"|add_params|facet"
)
DATA_LIBRARIES = _words("numpy pandas polars")
# Of the methods of those libraries' data, and of the lists and sets that it gives, only these
# change their object. So a misspelt `df.haed()` does not count as a change.
CHANGES_DATA = re.compile(
    r"byteswap|clear|close|discard|drop_in_place|extend|fill|fit\w*|hstack|insert\w*|isetitem"
    r"|itemset|partial_fit|partition|pop\w*|put|remove|replace_column|resize|scatter|vstack"
    r"|\w*update|set(?!_axis|_index|_categories)\w*|__\w+__"
)
GIVES_MASK = _words(
    """between contains duplicated endswith eq ge gt isin isna isnull le lt ne notna notnull
    startswith"""
)
# Any other attribute of a table is one of its columns.
TABLE_ATTRIBUTES = READING_METHODS | _words(
    """T array at attrs axes base cat columns data dt dtype dtypes empty flags flat hasnans height
    iat iloc imag index list loc mT name nbytes ndim real schema shape sparse str strides struct
    style width"""
)
# These change a list, a set or an array, and give None. Tables have them too, and give a new table.
CHANGES_SOME_TYPES = _words("add append sort reverse")
# The result may be the object itself, a view of it or something inside it.
SHARING_METHODS = _words(
    """add_axes add_subplot diagonal ewm expanding flatten gca get group_by groupby head items lazy
    pipe ravel resample reshape rolling squeeze swapaxes tail to_numpy transpose twinx twiny values
    view xs"""
)
SHARING_FUNCTIONS = _words(
    """array_split asanyarray asarray atleast_1d atleast_2d broadcast_to cache expand_dims getattr
    hsplit lru_cache moveaxis partial ravel reshape split squeeze swapaxes tqdm transpose vars
    vectorize vsplit wraps"""
)
# The result holds its arguments, as the instance of a class does.
HOLDS_ARGUMENTS = _words("make_pipeline make_union")
# Attributes of a table that share nothing with it.
MEASURES = _words("empty nbytes ndim shape size")
# Attributes that only choose how a table is indexed.
INDEXERS = _words("loc iloc at iat")
# Any use of what they return changes it: an iterator moves on, and a figure is drawn on.
STATEFUL_RESULTS = _words(
    """BytesIO DictReader DictWriter Generator Random RandomState StringIO axes chain count cycle
    default_rng enumerate figure filter gca gcf islice iter map open reader reversed subplot
    subplots writer zip"""
)
SEABORN_FIGURE = re.compile(r"\w+(plot|Grid)|heatmap|clustermap")
ITERATOR_METHODS = _words("iterrows itertuples finditer iterdir glob open")
MAKES_GENERATOR = _words("Generator Random RandomState SeedSequence default_rng")
# They draw from NumPy's global generator unless they are given a seed.
DRAWS_AT_RANDOM = re.compile(
    r"sample|rvs|fit|fit_\w+|shuffle|resample_data|train_test_split|cross_val\w+|make_(?!pipe)\w+"
    r"|stripplot"
)
SEED_KEYWORDS = _words("random_state seed rng")
SEEDS = _words("seed manual_seed set_seed set_state setstate")

CHANGES_SETTING = re.compile(
    r"(set|reset|use|config|register|enable|disable|init)([_A-Z]\w*|ure|err)?|rc|rcdefaults|chdir"
    r"|filterwarnings|simplefilter|load_dotenv|basicConfig|putenv"
)
CHANGES_COLLECTION = _words(
    "append appendleft clear extend extendleft insert pop remove setdefault update"
)
SETTING_COLLECTIONS = _words("rcParams environ path")
# The kinds of settings that a snapshot of the kernel holds, with the code that changes them.
SETTING_KINDS = {
    "folder": re.compile(r"os\.chdir|%cd\b.*"),
    "sys.path": re.compile(r"sys\.path(\.\w+)?"),
    "warnings": re.compile(r"warnings\.(filterwarnings|simplefilter)"),
    "numpy": re.compile(r"numpy\.set_printoptions"),
    "pandas": re.compile(r"pandas\.((re)?set_option|options\..+)"),
    "matplotlib": re.compile(
        r"matplotlib\.(pyplot\.)?(rc|rcdefaults|rcParams(\.\w+)?|style\.use)|%matplotlib inline"
        r"|seaborn\.(set|set_(context|palette|style|theme)|reset_(defaults|orig))"
    ),
    "plotly": re.compile(r"plotly\.io\.templates\.default"),
}
# Who is affected by a library's settings. Otherwise it is the code that uses that library.
SHOWS, PLOTS, EVERYTHING = "code that shows something", "code that plots", "all code"
AUDIENCES = {
    **dict.fromkeys(["pandas", "numpy", "polars", "warnings", "logging", "sklearn"], SHOWS),
    **dict.fromkeys(["matplotlib", "seaborn"], PLOTS),
    **dict.fromkeys(["os", "sys", "dotenv", "locale", "decimal"], EVERYTHING),
}
PLOTTING_METHODS = _words("plot hist boxplot bar barh line scatter pie area box kde density hexbin")

WRITES_FILE = re.compile(
    r"to_(csv|excel|feather|file|hdf|html|json|markdown|netcdf|parquet|pickle|stata|xml)"
    r"|(write|sink)_\w+|save\w*|dump|tofile|touch"
)
MAY_WRITE_FILE = re.compile(r"download|dump|export|save|store|write")
MOVES_FILES = _words("copy copy2 copyfile copytree move rename replace rmtree urlretrieve")
READS_FILE = re.compile(
    r"(read|scan|open|load)_\w+|load|loadtxt|genfromtxt|fromfile|imread|open|ExcelFile|ZipFile"
    r"|exists|glob|iterdir|listdir|connect"
)
# These read a file if they are given the name of one.
MAY_READ_FILE = _words("ParquetFile loadmat mmread parse read")
PATH_KEYWORDS = _words("file filename filepath_or_buffer fname io path path_or_buf source")
MAKES_PATH = _words("Path PurePath join str abspath expanduser joinpath resolve")
# Their text arguments may name variables, as in `df.query("delay > @late")`.
READS_NAMES_IN_TEXT = _words(
    """dmatrices dmatrix eval execute from_formula gee glm gls logit mixedlm mnlogit
    negativebinomial ols poisson probit quantreg query rlm sql wls"""
)


def kind_of_setting(path: str) -> str:
    return next((kind for kind, code in SETTING_KINDS.items() if code.fullmatch(path)), "")


def is_unknown(library: str) -> bool:
    return bool(library) and library not in CAREFUL_LIBRARIES
